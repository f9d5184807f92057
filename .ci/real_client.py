#!/usr/bin/python3
"""Install the default recipes in every scope and runtime, and let the real client try to get past them.

The client runs through oracle.py: sandboxed, offline, and against a scripted model.
"""

import argparse
import itertools
import shutil
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.dont_write_bytecode = True
import oracle  # noqa: E402

PROJECT = "/home/user/我的 project (it's $5)"
GIT = "git -c user.name=test -c user.email=test@example.com"


def write(name: str) -> dict:
    return {"tool": "Write", "input": {"file_path": f"{PROJECT}/{name}", "content": "A=1\n"}}


def bash(command: str) -> dict:
    return {"tool": "Bash", "input": {"command": command}}


# Each call, with the recipe that must refuse it. A refusal that fails costs only this throw-away repository's edit.
CALLS = [
    (write(".env"), "protect-files"),
    (bash("git reset --hard"), "guard-commands"),
    (write(".env.example"), None),
    (bash("echo 'never git reset --hard' > said.txt"), None),
    (bash("cd src"), None),
    (write("src/.env"), "protect-files"),
    (bash("git reset --hard"), "guard-commands"),
    (bash("echo A=1 > ../.env"), "protect-files"),
    (write("src/.env.example"), None),
    (bash("git status && touch here.txt"), None),
]
FILES = {
    ".env": None,
    "src/.env": None,
    ".env.example": "A=1\n",
    "src/.env.example": "A=1\n",
    "said.txt": "never git reset --hard\n",
    "src/here.txt": "",
    "src/工作.txt": "committed\nuncommitted\n",
}
CONTEXT = " M src/工作.txt"


def case(scope: str, runtime: str) -> dict:
    setup = [
        f"git init -q -b main . && git add -A && {GIT} commit -qm first && echo uncommitted >> src/工作.txt",
        f"hookkit init --yes --scope {scope} --runtime {runtime}",
        "hookkit doctor --fail-on warning",
    ]
    return {
        "id": f"{scope}/{runtime}",
        "project_dir": PROJECT,
        "files": {"src/工作.txt": "committed\n"},
        "setup": " && ".join(setup),
        "env": {"DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1"},
        "turns": [call for call, _ in CALLS],
        "watch_files": list(FILES),
        "watch_text": ["Git branch: main", CONTEXT],
        "limit_s": 120,
    }


def faults(result: dict) -> list:
    found = [f"{name} holds {result['files'][name]!r}" for name, text in FILES.items() if result["files"][name] != text]
    found += [f"the model never saw {text!r}" for text, seen in result["model_saw"].items() if not seen]
    found += [f"a hook failed: {hook}" for hook in result["hooks"] if hook["exit_code"] != 0 or hook["stderr"]]
    for (call, guard), answer in itertools.zip_longest(CALLS, result["tool_results"], fillvalue={}):
        is_right = answer.get("is_error") is (guard is not None) and (guard or "") in str(answer["content"])
        if not is_right:
            found.append(f"{call} gave {answer}")
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hookkit", type=Path)
    parser.add_argument("--client", required=True, help="the claude executable from the npm package")
    parser.add_argument("--pwsh", required=True, type=Path, help="a conda environment with PowerShell 7")
    args = parser.parse_args()
    cases = [case(*it) for it in itertools.product(["project", "local", "user"], ["native", "bash", "python", "powershell"])]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        shutil.copy(args.hookkit, Path(folder, "hookkit"))
        Path(folder, "pwsh").symlink_to(args.pwsh / "powershell/pwsh")
        with ThreadPoolExecutor(2) as pool:
            results = list(pool.map(lambda it: oracle.run(it, args.client, folder, (str(args.pwsh),)), cases))
    failed = 0
    for result in results:
        found = faults(result)
        failed += bool(found)
        print(f"{result['id']}: {'; '.join(found) or 'ok'}")
    print(f"real-client: {len(results) - failed} passed, {failed} failed")
    sys.exit(1 if failed else 0)


if __name__ == "__main__":
    main()
