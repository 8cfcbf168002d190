from pathlib import Path
from eig.io.jsonl import parse_jsonl
def read(p): return parse_jsonl(Path(p).read_text(), str(p))
