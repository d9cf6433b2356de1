"""Drives the installed kernel with jupyter_client, and runs the notebook named by the argument."""

import base64
import json
import sys

from jupyter_client.manager import start_new_kernel

manager, client = start_new_kernel(kernel_name="gdsh")


def run(code, each=lambda message: None):
    """Returns the reply, and what was published by kind."""
    seen = {}

    def hook(message):
        seen.setdefault(message["msg_type"], []).append(message["content"])
        each(message)

    return client.execute_interactive(code, output_hook=hook, timeout=120)["content"], seen


def shown(code):
    reply, seen = run(code)
    assert reply["status"] == "ok", (code, reply)
    return seen["execute_result"][-1]["data"]


try:
    for cell in json.load(open(sys.argv[1], encoding="utf-8"))["cells"]:
        if cell["cell_type"] == "code":
            reply, seen = run("".join(cell["source"]))
            assert reply["status"] == "ok" and "stream" not in seen, (cell, seen)

    assert shown("diff(θ^3)") == {"text/plain": "3*θ^2", "text/latex": r"$\displaystyle 3 \theta^{2}$"}
    assert base64.b64decode(shown("plot(sin(t))")["image/png"]).startswith(b"\x89PNG")
    table = shown('[{`<b>`: "<script>$1 & $2</script>"}]')
    assert "<script>" in table["text/plain"] and "<script>" not in table["text/html"] and "<b>" not in table["text/html"]
    assert r"\$" in shown("`cost in $`^2")["text/latex"]
    assert "descend(f" in shown("help descend")["text/plain"]
    assert len(run("for i in range(3000) { print(i) }")[1]["stream"]) == 3000

    reply, seen = run("1 +* 2")
    assert reply["status"] == "error" and "^" in "".join(seen["error"][0]["traceback"]), seen
    client.execute("assert false"), client.execute("never = 1")
    assert [client.get_shell_msg(timeout=60)["content"]["status"] for _ in range(2)] == ["error", "aborted"]

    completed = client.complete("θ + hess", reply=True, timeout=60)["content"]
    assert (completed["matches"], completed["cursor_start"]) == (["hessian("], 4), completed
    assert "norm(x" in client.inspect("norm([1, ", reply=True, timeout=60)["content"]["data"]["text/plain"]
    client.is_complete("[1,")
    assert client.get_shell_msg(timeout=60)["content"]["status"] == "incomplete"

    def interrupt_on_progress(message):
        if message["msg_type"] == "display_data":
            manager.interrupt_kernel()

    reply, seen = run("kept = 7; descend(sin(t), from=1, lr=1e-12, eps=0, nmax=1e12)", interrupt_on_progress)
    assert reply["ename"] == "interrupted" and "step" in seen["display_data"][0]["data"]["text/plain"], seen
    assert shown("kept")["text/plain"] == "7"

    key = client.session.key
    for wrong in (b"another key", b""):
        client.session.key = wrong
        client.execute("kept = 0")
    client.session.key = key
    assert shown("kept")["text/plain"] == "7"
finally:
    client.stop_channels()
    manager.shutdown_kernel()
