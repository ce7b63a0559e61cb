"""A program built against the first release's header runs with today's library."""

from harness import BUILD, HERE, SOURCE, run, write


def test_every_released_call_keeps_its_meaning(home):
    program = home / "program"
    library = ["-L", BUILD / "src", "-l:libmca-params.so.0"]
    source = HERE / "programs/released_api.c"
    run("cc", "-Wall", "-Werror", "-I", SOURCE / "tests/released", source, *library, "-o", program)
    ini = write(home / "ini", "opal_btl = tcp\n[n[1-4]]\nbtl_tcp_latency = 1ms, a=2\n[x]\nbad\n")
    printed = run(program, ini, "n3", env={"LD_LIBRARY_PATH": str(BUILD / "src")}).stdout
    assert printed.splitlines() == [
        "3 settings, no fault",
        "btl_tcp_latency=1000 3",
        "btl_tcp_latency_a=2 3",
        "opal_btl=tcp 1",
        "[n[1-4]] 2",
        "text:2:1 foreign-syntax, btl = tcp",
        "ib0 has 2000",
    ]
