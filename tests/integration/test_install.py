"""What `meson install` puts where, and what the binaries export."""

import re

from harness import BUILD, SOURCE, run


def symbols(path, *flags):
    listed = run("nm", "--dynamic", *flags, path).stdout
    return {line.split()[-1].split("@")[0] for line in listed.splitlines()}


def test_the_plugin_exports_only_its_entry_points():
    plugin = BUILD / "src/mca_if_ini.so"
    assert symbols(plugin, "--defined-only") == {
        "mca_if_ini_component",
        "mca_backtrace_ini_component",
        "mca_params_pmix_settings",
    }
    assert [
        name for name in symbols(plugin, "--undefined-only") if re.match("ini_|mca_|opal_", name)
    ] == []


def test_the_pmix_plugin_exports_only_its_component():
    plugin = BUILD / "src/plugins/pmix/pmix_mca_pif_ini.so"
    assert symbols(plugin, "--defined-only") == {"pmix_mca_pif_ini_component"}
    used = symbols(plugin, "--undefined-only")
    assert [name for name in used if re.match("ini_|pmix_|prte_", name, re.I)] == []


def test_the_library_exports_exactly_its_header():
    header = (SOURCE / "include/mca-params/mca-params.h").read_text()
    declared = set(re.findall(r"\b(mca_params_\w+)\(", header))
    assert symbols(BUILD / "src/libmca-params.so", "--defined-only") == declared | {"MCA_PARAMS_0"}


def test_the_library_cannot_print_or_exit():
    used = symbols(BUILD / "src/libmca-params.so", "--undefined-only")
    assert used.isdisjoint(
        {"stdout", "stderr", "printf", "puts", "write", "exit", "_exit", "getenv"}
    )


def test_destdir_takes_everything(home):
    run("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", home / "stage")
    installed = {path.name: path for path in (home / "stage").rglob("*") if not path.is_dir()}
    assert {
        "mca-params",
        "mca-params-lint",
        "mca-params.h",
        "mca-params.pc",
        "mca-params.ini.5",
    } < set(installed)
    assert installed["mca_backtrace_ini.so"].resolve() == installed["mca_if_ini.so"]
