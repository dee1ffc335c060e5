import graphlib

import grimp


def test_no_modules_import_each_other_in_a_circle():
    """Imports inside functions and under TYPE_CHECKING count. A CycleError names the modules."""
    graph = grimp.build_graph("truegain", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert imports["truegain.certification.certify"]
    graphlib.TopologicalSorter(imports).prepare()
