"""Two hosts with real verbs devices: QEMU guests that run Debian's kernel on this machine's root.

Each has two sockets. Socket N has a PCIe root of its own, with the interface railN and its soft
RoCE card. A third interface, mgmt, carries the host names. The only link is a socket pair between
the two, and what they write stays in their memory. KVM is not needed.
"""

import lzma
import os
import shlex
import shutil
import socket
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path

from harness import run

HERE = Path(__file__).resolve().parent
CORES_PER_SOCKET = {"h1": 2, "h2": 1}
MEGABYTES_PER_SOCKET = 768
# It only ends a hang. On an idle machine, no command takes a twentieth of it.
PATIENCE = 900
TIMED_OUT = (124, 137)
MODULES = "virtio_pci virtio_console virtio_net 9pnet_virtio 9p overlay crc32_generic rdma_rxe"
# Without random addresses, QEMU can reuse the code that it translated for an earlier process.
KERNEL_OPTIONS = "console=ttyS0 quiet panic=-1 mitigations=off cryptomgr.notests audit=0 norandmaps"


class Guest:
    def __init__(self, name, channel, console):
        self.name = name
        self.channel = channel
        self.console = console
        self.is_busy = True
        # What plug-cards was last told, or None if the cards are no longer as it left them.
        self.cabling = None
        channel.settimeout(PATIENCE)

    def answer(self):
        text = b""
        while not text.endswith(b"\0"):
            piece = self.channel.recv(1 << 16)
            assert piece, f"{self.name} has stopped:\n{self.console.read_text(errors='replace')}"
            text += piece
        self.is_busy = False
        return text[:-1].decode(errors="replace")

    def shell(self, script, status=0):
        """Gives the script's output and errors. A status of "fails" takes any but 0 and a timeout's."""
        assert not self.is_busy, f"an earlier command hangs on {self.name}"
        self.is_busy = True
        self.channel.sendall(f"set -e\n{script}\0".encode())
        found, output = self.answer().split(" ", 1)
        is_expected = (
            int(found) not in (0, *TIMED_OUT) if status == "fails" else int(found) == status
        )
        assert is_expected, f"{self.name}: {script} gave {found}\n{output[-5000:]}"
        return output

    def run(self, *command, **options):
        return self.shell(shlex.join(map(str, command)), **options)

    def write(self, path, text):
        self.shell(f"printf %s {shlex.quote(text)} >{shlex.quote(str(path))}")

    def take_down(self, interface):
        """Its card's port goes down with it."""
        self.cabling = None
        self.run("ip", "link", "set", interface, "down")


def make_initramfs(kernel, folder):
    tree = folder / "initramfs"
    shutil.copytree(HERE / "guest", tree / "guest")
    (tree / "guest/init").rename(tree / "init")
    (tree / "bin").mkdir()
    shutil.copy(kernel / "bin/busybox", tree / "bin")

    (version,) = os.listdir(kernel / "lib/modules")
    modprobe = ["/sbin/modprobe", "-d", kernel, "-S", version, "--show-depends", "-a"]
    lines = [line.split() for line in run(*modprobe, *MODULES.split()).stdout.splitlines()]
    in_order = dict.fromkeys(Path(words[1]) for words in lines if words[0] == "insmod")
    (tree / "modules").mkdir()
    for number, path in enumerate(in_order):
        code = lzma.decompress(path.read_bytes()) if path.suffix == ".xz" else path.read_bytes()
        (tree / f"modules/{number:02}.ko").write_bytes(code)

    run("sh", "-c", "find . | bin/busybox cpio -o -H newc >../initrd", cwd=tree)
    return folder / "initrd"


def hardware(number, cores):
    def interface(link, bus):
        mac = f"52:54:00:00:{link:02}:{number:02}"
        return f"""
            -netdev hubport,id=net{link},hubid=0
            -device virtio-net-pci,netdev=net{link},bus={bus},mac={mac},romfile=
        """

    options = f"""
        -machine q35 -accel tcg -cpu Nehalem -m {2 * MEGABYTES_PER_SOCKET}
        -smp {2 * cores},sockets=2,cores={cores}
        -device virtio-serial-pci,bus=pcie.0
        -device virtio-9p-pci,bus=pcie.0,fsdev=root,mount_tag=root
        -fsdev local,id=root,path=/,security_model=none,readonly=on,multidevs=remap
        {interface(99, "pcie.0")}
    """
    for n in (0, 1):
        options += f"""
            -object memory-backend-ram,id=ram{n},size={MEGABYTES_PER_SOCKET}M
            -numa node,nodeid={n},cpus={n * cores}-{(n + 1) * cores - 1},memdev=ram{n}
            -device pxb-pcie,id=root{n},bus=pcie.0,bus_nr={64 * (n + 1)},numa_node={n}
            -device pcie-root-port,id=slot{n},bus=root{n},chassis={n + 1}
            {interface(n, f"slot{n}")}
        """
    return options.split()


@contextmanager
def boot(kernel, folder):
    """Gives the guests h1 and h2. `kernel` is a folder that fetch-kernel has filled."""
    (image,) = kernel.glob("boot/vmlinuz-*")
    initrd = make_initramfs(kernel, folder)
    guests = []
    with ExitStack() as stack:
        for (name, cores), cable in zip(CORES_PER_SOCKET.items(), socket.socketpair()):
            number = len(guests) + 1
            ours, theirs = socket.socketpair()
            console = folder / f"{name}.console"
            links = f"""
                -nodefaults -nic none -display none -no-reboot -serial stdio
                -netdev socket,id=cable,fd={cable.fileno()}
                -netdev hubport,id=uplink,hubid=0,netdev=cable
                -chardev socket,id=channel,fd={theirs.fileno()}
                -device virtserialport,chardev=channel
            """
            command = ["setpriv", "--pdeathsig=KILL", "qemu-system-x86_64"]
            command += [*hardware(number, cores), *links.split()]
            command += ["-kernel", image, "-initrd", initrd]
            command += ["-append", f"{KERNEL_OPTIONS} HOST_NUMBER={number}"]
            with cable, theirs, console.open("w") as log:
                qemu = subprocess.Popen(
                    command,
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    pass_fds=[cable.fileno(), theirs.fileno()],
                )
            stack.callback(qemu.wait)
            stack.callback(qemu.kill)
            guests.append(Guest(name, stack.enter_context(ours), console))
        for guest in guests:
            guest.answer()
        yield guests
