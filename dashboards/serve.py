"""Serve the dashboard on loopback. Run it with the Python of Superset's environment."""

import argparse
import os
import secrets
import socket
import subprocess
import sys
from pathlib import Path

DASHBOARD_DIRECTORY = Path(__file__).resolve().parent
BIN = Path(sys.executable).parent
HOST = "127.0.0.1"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "directory", type=Path, help="holds drift_export.duckdb, and will hold Superset's state"
    )
    parser.add_argument("--port", type=int, default=8088)
    args = parser.parse_args()
    if not (args.directory / "drift_export.duckdb").is_file():
        parser.error(f"there is no drift_export.duckdb in {args.directory}; `driftline export` writes it")
    try:
        socket.create_server((HOST, args.port)).close()
    except OSError as error:
        parser.error(f"cannot use port {args.port}, so choose another: {error.strerror}")

    os.chdir(args.directory)
    os.umask(0o077)
    password = read_or_create_secret(Path("password"))
    os.environ.update(
        SUPERSET_HOME=str(Path.cwd()),
        SUPERSET_CONFIG_PATH=str(DASHBOARD_DIRECTORY / "superset_config.py"),
        SUPERSET_SECRET_KEY=read_or_create_secret(Path("secret_key")),
        SCARF_ANALYTICS="false",
    )

    print("Setting Superset up. This takes about a minute.", flush=True)
    # Each step is idempotent, so an interrupted setup or a newer Superset needs no special handling.
    run_superset("db", "upgrade")
    admin = [
        "--username",
        "admin",
        "--firstname",
        "Admin",
        "--lastname",
        "User",
        "--email",
        "admin@localhost",
    ]
    run_superset("fab", "create-admin", *admin, standard_input=f"{password}\n{password}\n")
    run_superset("init")
    run_superset("import-directory", "--overwrite", str(DASHBOARD_DIRECTORY / "superset"))

    address = f"{HOST}:{args.port}"
    print(f"Open http://{address}/superset/dashboard/driftline/")
    print(
        f"Sign in as admin, with the password in {Path('password').resolve()}. Ctrl-C stops it.", flush=True
    )
    options = f"--bind {address} --threads 4 --timeout 120 --no-control-socket --log-level warning".split()
    os.execv(BIN / "gunicorn", [str(BIN / "gunicorn"), *options, "superset.app:create_app()"])


def read_or_create_secret(file: Path) -> str:
    if not file.exists():
        file.write_text(secrets.token_urlsafe(24) + "\n")
    return file.read_text().strip()


def run_superset(*arguments: str, standard_input: str = "") -> None:
    # Without a terminal, the password prompt reads stdin. An argument would be visible in `ps`.
    result = subprocess.run(
        [BIN / "superset", *arguments],
        input=standard_input,
        capture_output=True,
        text=True,
        start_new_session=True,
    )
    if result.returncode:
        sys.exit(f"{result.stdout}{result.stderr}\n`superset {arguments[0]}` failed.")


if __name__ == "__main__":
    main()
