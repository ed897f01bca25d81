"""--watch runs again at each save."""

import contextlib
import json
import queue
import threading

import pytest

COUNT = 'print "n" volume(u >. cut)\n'


@pytest.fixture
def watch(voxql):
    """Starts a watch, and returns a function that waits for a run whose value or error has some text."""
    with contextlib.ExitStack() as stack:

        def start(*arguments):
            process = stack.enter_context(voxql.start(*arguments, "--watch", "--json"))
            runs = queue.Queue()
            reader = threading.Thread(target=lambda: [runs.put(line) for line in process.stdout])
            reader.start()
            stack.callback(reader.join)
            stack.callback(process.kill)

            def wait_for(value=None, error=None):
                while True:
                    run = json.loads(runs.get(timeout=120))
                    if error in run["error"] if error else [p["value"] for p in run["print"]] == [value]:
                        return

            return wait_for

        yield start


def test_saves_of_the_file_and_its_imports(voxql, scan, watch):
    voxql.write("let cut = 4", "lib.imgql")
    wait_for = watch(voxql.write(scan + 'import "lib"\n' + COUNT))
    wait_for("100")
    voxql.write("let cut = 5", "lib.imgql")
    wait_for("99")
    for cut in [6, 7]:
        (voxql.folder / voxql.write(f"let cut = {cut}", ".lib.swp")).replace(voxql.folder / "lib.imgql")
        wait_for(str(104 - cut))
    voxql.write("let cut = nonsense", "lib.imgql")
    wait_for(error="nonsense")
    voxql.write("let cut = 8", "lib.imgql")
    wait_for("96")
    (voxql.folder / "spec.imgql").unlink()
    wait_for(error="spec.imgql")
    voxql.write(scan + "let cut = 9\n" + COUNT)
    wait_for("95")


def test_errors_from_the_first_run_on(voxql, scan, watch):
    wait_for = watch(voxql.write(scan + 'import "library"\n' + COUNT))
    wait_for(error="library")
    voxql.write("let other = 1", "library.imgql")
    wait_for(error="cut")
    voxql.write("let cut = 4", "library.imgql")
    wait_for("100")


def test_a_rerun_reuses_results(voxql, scan, watch):
    text = scan + 'let far = dt(u >. 103)\nprint "n" volume(far >. (max(far) .-. LESS))'
    wait_for = watch(voxql.write(text.replace("LESS", "0")), "--report", "r.json")
    wait_for("0")
    first = json.loads((voxql.folder / "r.json").read_text())["stats"]
    voxql.write(text.replace("LESS", "100"))
    wait_for("105")
    second = json.loads((voxql.folder / "r.json").read_text())["stats"]
    assert second["cache_hits"] > 0
    assert second["launches"] < first["launches"]
