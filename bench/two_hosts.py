"""The hosts of the launcher's benchmark: this process is on head, and node runs an ssh server."""

import socket
import subprocess
import time
from pathlib import Path

ON_HOST = Path(__file__).resolve().parent.parent / "tests/integration/on-host"
HEAD = """\
netns add node
link add eth0 type veth peer name eth1 netns node
address add 10.0.0.1/24 dev eth0
link set eth0 up
"""
NODE = """\
address add 10.0.0.2/24 dev eth1
link set eth1 up
link set lo up
"""
# As root, sshd would switch to users that this namespace does not have.
USER_ID = 1000


def mount_text(text: str, folder: Path, target: str) -> None:
    source = folder / Path(target).name
    source.write_text(text)
    subprocess.run(["mount", "--bind", source, target], check=True)


def make_hosts(folder: Path) -> None:
    socket.sethostname("head")
    subprocess.run(["ip", "-batch", "-"], input=HEAD, text=True, check=True)
    subprocess.run(["ip", "-n", "node", "-batch", "-"], input=NODE, text=True, check=True)
    mount_text("127.0.0.1 localhost\n10.0.0.1 head\n10.0.0.2 node\n", folder, "/etc/hosts")


def wait_for_port(server: "subprocess.Popen[bytes]") -> None:
    while server.poll() is None:
        with socket.socket() as probe:
            if probe.connect_ex(("node", 2222)) == 0:
                return
        time.sleep(0.05)
    raise RuntimeError("sshd did not start")


def start_sshd(folder: Path, home: Path, variables: str) -> str:
    """Returns the ssh command for a user with that home. It keeps OpenSSH's defaults."""
    users = f"root:*:0:0::{folder}:/bin/sh\nuser:*:{USER_ID}:{USER_ID}::{home}:/bin/sh\n"
    mount_text(users, folder, "/etc/passwd")
    key = folder / "key"
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    (folder / "known_hosts").write_text("[node]:2222 " + (folder / "key.pub").read_text())
    (folder / "sshd_config").write_text(
        f"Port 2222\nHostKey {key}\nAuthorizedKeysFile {key}.pub\nStrictModes no\nPidFile none\n"
        f"SetEnv {variables}\n"
    )
    as_user = f"unshare --map-user={USER_ID} --map-group={USER_ID}"
    sshd = f'"$(command -v sshd)" -D -f {folder}/sshd_config'
    wait_for_port(subprocess.Popen([ON_HOST, "node", f"exec {as_user} {sshd}"]))
    return f"ssh -F none -l user -p 2222 -i {key} -o UserKnownHostsFile={folder}/known_hosts"
