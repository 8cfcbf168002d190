import json
import os
import time
from http.server import BaseHTTPRequestHandler

import pytest

from coref.inferences import add_inferences, open_generator
from eig import InputError
from tests.builders import marked
from tests.serving import serving

DOCUMENT = marked("The storm [cut] power.")


def reply(
    content="Before: A line fell. A line fell.\nAfter: It was dark. Crews came.\nEND",
    finish="stop",
    refusal=None,
):
    return 200, {"choices": [{"message": {"content": content, "refusal": refusal}, "finish_reason": finish}]}


@pytest.fixture
def ask(request):
    """Asks a server that gives the scripted replies in turn. Returns the inferences and the requests."""

    def run(*script, **options):
        replies, requests = iter(script), []

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
                status, body = next(replies)
                if status is None:
                    time.sleep(0.5)
                    return
                self.send_response(status)
                self.send_header("Content-Type", "application/json")
                self.send_header("Retry-After-Ms", "1")
                self.end_headers()
                self.wfile.write(json.dumps(body).encode())

        with serving(Handler) as address:
            generator = open_generator(f"server:{request.node.name}", url=address, **options)
            return add_inferences([DOCUMENT], generator)[0].events[0].inferences, requests

    return run


def test_the_papers_decoding_and_the_clients_retry(ask):
    inferences, requests = ask((503, {}), reply())
    assert (inferences.before, inferences.after) == (["A line fell."], ["It was dark.", "Crews came."])
    assert (len(requests), requests[1]["top_p"], requests[1]["max_tokens"]) == (2, 0.9, 150)
    assert sum(message["role"] == "assistant" for message in requests[1]["messages"]) == 8
    assert requests[1]["messages"][-1]["content"] == "Context: The storm cut power.\nEvent: cut"


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (reply(None, refusal="No."), "refused: No."),
        (reply(""), "empty"),
        ((200, {"choices": []}), "empty"),
        (reply(finish="length"), "cut off at 150 tokens"),
        (reply("I cannot help."), "lacks a Before"),
        ((401, {"error": {"message": "bad key"}}), "bad key"),
        ((None, None), "timed out"),
    ],
)
def test_bad_replies(ask, answer, message):
    with pytest.raises(InputError, match=f"the event 'cut' .*{message}"):
        ask(answer, retries=0, timeout=0.2 if answer[0] is None else 30)


@pytest.mark.slow
def test_a_real_server():
    if "EIG_TEST_SERVER" not in os.environ:
        pytest.skip("set EIG_TEST_SERVER to 'URL MODEL' of a local OpenAI-compatible server")
    url, model = os.environ["EIG_TEST_SERVER"].split()
    with pytest.raises(InputError, match="cut off at 3 tokens"):
        add_inferences([DOCUMENT], open_generator(f"server:{model}", url=url, max_tokens=3))
    inferences = (
        add_inferences([DOCUMENT], open_generator(f"server:{model}", url=url, max_tokens=300))[0].events[0].inferences
    )
    assert 1 <= len(inferences.before) <= 5
    assert 1 <= len(inferences.after) <= 5
