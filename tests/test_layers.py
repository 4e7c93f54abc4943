from halotrace.workflow.digest import SCRIPTS, dependencies

LAYERS = [
    {"errors", "arrays", "random", "parallel", "compiled", "lazy", "labels", "lines", "pixels"},
    {"cannon", "orbits", "selection", "preparation"},
    {"catalogue", "detection", "gse", "creek"},
    {
        *("__init__", "__main__", "cli", "config", "tables", "spectra", "surveys", "archives"),
        *("mock", "figures", "report", "job", "quick_galpy", "workflow"),
    },
]


def layer(path):
    package = path.relative_to(SCRIPTS / "halotrace").parts[0].removesuffix(".py")
    (found,) = (number for number, names in enumerate(LAYERS) if package in names)
    return found


def test_no_module_imports_from_a_later_layer():
    for module in (SCRIPTS / "halotrace").rglob("*.py"):
        assert [path for path in dependencies(module) if layer(path) > layer(module)] == []
