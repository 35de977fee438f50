from medspan.cli.main import main

raise SystemExit(main())
