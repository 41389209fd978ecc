"""W&B's own client against a stand-in for its server, on a loopback port of the test's own."""

import gzip
import json
import os
import re
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest
import wandb
from click.testing import CliRunner
from wandb.cli.cli import sync

from autodv_exp.cli.main import main

FIT = ["--trainer.logger.group=mine", "--trainer.logger.tags=[first]"]
KILLER = """
import os, time, lightning
from autodv_exp.runner.logging import FLUSH_SECONDS

class Killer(lightning.Callback):
    def on_train_epoch_start(self, trainer, module):
        if trainer.current_epoch == 1 and "KILL" in os.environ:
            time.sleep(3 * FLUSH_SECONDS)
            os.kill(os.getpid(), 9)
"""


class Server(ThreadingHTTPServer):
    """Keeps runs and views as W&B does. A chunk of history overwrites the lines from its offset on."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url, self.runs, self.views = f"http://127.0.0.1:{self.server_port}", {}, {}

    def answer(self, operation, variables):
        project = {"id": "p", "name": "autodv", "entity": {"id": "e", "name": "team"}}
        match operation:
            case "UpsertBucket":
                run = self.runs.setdefault(variables.get("name") or variables["id"], {"history": [], "config": "{}"})
                run |= {key: value for key, value in variables.items() if value is not None}
                bucket = {"id": run["name"], "name": run["name"], "project": project}
                return {"upsertBucket": {"bucket": bucket | {"historyLineCount": len(run["history"])}}}
            case "RunResumeStatus":
                run = self.runs.get(variables["name"])
                bucket = run and {
                    **{key: run.get(key) for key in ("name", "displayName", "config", "tags")},
                    **{"id": run["name"], "historyLineCount": len(run["history"]), "wandbConfig": '{"t": 1}'},
                    **{"historyTail": json.dumps(run["history"][-1:]), "eventsTail": "[]", "summaryMetrics": "{}"},
                    **{"logLineCount": 0, "eventsLineCount": 0},
                }
                return {"model": project | {"bucket": bucket}}
            case "CreateRunFiles":
                files = [{"name": name, "uploadUrl": f"{self.url}/upload"} for name in variables["files"]]
                return {"createRunFiles": {"runID": "r", "uploadHeaders": [], "files": files}}
            case "UpsertView2":
                view = {"id": variables.get("id") or str(len(self.views)), **variables}
                self.views[view["id"]] = view
                return {"upsertView": {"view": view}}
            case "View":
                edges = [{"node": view} for view in self.views.values() if view["name"] == variables["viewName"]]
                return {"project": {"allViews": {"edges": edges}}}
        viewer = {"id": "u", "entity": "team", "username": "user", "flags": "{}", "teams": {"edges": []}}
        return {"viewer": viewer, "serverInfo": {"features": []}}

    def stream(self, run_id, files):
        if chunk := files.get("wandb-history.jsonl"):
            self.runs[run_id]["history"][chunk["offset"] :] = chunk["content"]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body, reply = self.rfile.read(int(self.headers.get("Content-Length", 0))), {}
        body = gzip.decompress(body) if self.headers.get("Content-Encoding") == "gzip" else body
        if self.path == "/graphql":
            request = json.loads(body)
            operation = re.search(r"(?:query|mutation) (\w+)", request["query"])
            reply = {"data": self.server.answer(operation and operation[1], request.get("variables") or {})}
        elif self.path.endswith("/file_stream"):
            self.server.stream(self.path.split("/")[-2], json.loads(body).get("files") or {})
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    do_PUT = do_POST

    def log_message(self, *_):
        pass


@pytest.fixture
def server(own_folders, tmp_path):
    """The client knows no other host, account or settings, and sends no error reports."""
    with Server() as standing_in:
        Thread(target=standing_in.serve_forever, daemon=True).start()
        wandb.teardown()
        for name in [name for name in os.environ if name.startswith("WANDB_")]:
            del os.environ[name]
        os.environ.update(WANDB_BASE_URL=standing_in.url, WANDB_API_KEY="0" * 40, WANDB_ERROR_REPORTING="false")
        os.environ.update(dict.fromkeys(["WANDB_CONFIG_DIR", "WANDB_CACHE_DIR", "WANDB_DATA_DIR"], str(tmp_path)))
        os.environ.update(NETRC=str(tmp_path / "netrc"), NO_PROXY="127.0.0.1", no_proxy="127.0.0.1")
        yield standing_in
        wandb.teardown()
        standing_in.shutdown()


def assert_is_one_whole_run(server):
    (run,) = server.runs.values()
    assert (run["groupName"], run["tags"]) == ("mine", ["first"])
    assert json.loads(run["config"])["model"]["value"]["learning_rate"] == 0.003
    history = [json.loads(line) for line in run["history"]]
    assert [row["_step"] for row in history] == list(range(len(history)))
    steps = [row for row in history if "train/learning_rate" in row]
    assert [row["train/lambda"] for row in steps] == pytest.approx([1 - t / len(steps) for t in range(len(steps))])
    assert steps[0]["train/learning_rate"] == pytest.approx(0.003) and steps[-1]["train/learning_rate"] < 0.001
    assert "test/nmi" in history[-1]


def test_a_resumed_fit_and_its_test_are_one_run_online(server, tiny):
    words = [f"--config={tiny}", "--profile=smoke", "--trainer.logger.online=true"]
    assert main(["fit", *words, *FIT, "--minutes=1e-9"]) == main(["fit", *words]) == main(["test", *words]) == 0
    assert_is_one_whole_run(server)


def test_a_killed_offline_run_keeps_its_history_and_is_uploaded_as_one_run(server, tiny, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    Path("killer.py").write_text(KILLER)
    words = [f"--config={tiny}", "--profile=smoke", "--trainer.callbacks+=killer.Killer"]
    killed = subprocess.run([sys.executable, "-m", "autodv_exp", "fit", *words, *FIT], env=os.environ | {"KILL": "1"})
    assert killed.returncode == -9
    assert main(["fit", *words]) == main(["test", *words]) == 0
    assert not server.runs
    (folder,) = Path("runs").glob("*/wandb")
    done = CliRunner().invoke(sync, [str(folder)])
    assert done.exit_code == 0, done.output
    assert_is_one_whole_run(server)


def test_dashboards_run_twice_leaves_one_view_for_each_ablation(server, capsys):
    assert main(["dashboards", "--entity", "team"]) == 0
    addresses, titles = capsys.readouterr().out, [view["displayName"] for view in server.views.values()]
    assert {"table7: data.encoding.size", "figure8_loss: model.loss", "departures: cumulative"} <= set(titles)
    assert len(set(addresses.split())) == len(titles)
    assert main(["dashboards"]) == 0  # the account's own entity
    assert (capsys.readouterr().out, [view["displayName"] for view in server.views.values()]) == (addresses, titles)
