"""One system in a process of its own, so that its memory is its own.

    python systems.py medspan|haystack JOBS.json

The jobs are `[label, question, text]` rows. It prints each label's times and its peak memory as JSON.
"""

import json
import os
import resource
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

PEER_MODEL = "deepset/roberta-base-squad2"


def start_medspan() -> Callable[[str, str], object]:
    import medspan

    reader = medspan.Reader()
    return lambda question, text: reader.ask(question, [medspan.Document(text)])


def start_haystack() -> Callable[[str, str], object]:
    os.environ["HAYSTACK_TELEMETRY_ENABLED"] = "False"
    from haystack import Document
    from haystack.utils import ComponentDevice
    from haystack_integrations.components.readers.transformers import TransformersExtractiveReader

    reader = TransformersExtractiveReader(model=PEER_MODEL, device=ComponentDevice.from_str("cpu"))
    reader.warm_up()
    return lambda question, text: reader.run(query=question, documents=[Document(content=text)], top_k=3)


def main(system: str, jobs: str) -> None:
    ask = {"medspan": start_medspan, "haystack": start_haystack}[system]()
    seconds = defaultdict(list)
    for label, question, text in json.loads(Path(jobs).read_text(encoding="utf-8")):
        started = time.perf_counter()
        ask(question, text)
        seconds[label].append(time.perf_counter() - started)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(json.dumps({"seconds": seconds, "megabytes": peak / 1e6}))


if __name__ == "__main__":
    main(*sys.argv[1:])
