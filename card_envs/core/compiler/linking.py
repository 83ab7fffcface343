"""What LLVM does with a compiled function: nothing for a helper, and one pass for a kernel.

Left to itself, Numba optimises each function three times, with all that it calls, and turns it into
machine code. For a helper that is wasted, since every kernel takes a copy and does it all again.
"""

from functools import cached_property
from types import SimpleNamespace
from typing import Any

from llvmlite import binding as llvm
from numba.core import cgutils, config
from numba.core.codegen import JITCodeLibrary

_NO_ENVIRONMENTS = SimpleNamespace(set_env=lambda name, environment: None)


class HelperLibrary(JITCodeLibrary):
    """Keeps a function's instructions for whoever links to it.

    Nothing is built but Numba's pointer to its Python environment, and that only for a function
    that reads it, as `print` does.
    """

    def __init__(self, codegen: Any, name: str) -> None:
        super().__init__(codegen, name)
        self.modules: list[Any] = []
        self.callees: list[Any] = []
        self._needs_environment = False

    def add_ir_module(self, ir_module: Any) -> None:
        text = cgutils.normalize_ir_text(str(ir_module))
        self.modules.append(llvm.parse_assembly(text))
        for each in ir_module.global_values:
            if each.linkage == "common" and text.count(each.name) > 1:
                self._needs_environment = True
                self._final_module.link_in(llvm.parse_assembly(str(each)))

    def add_linking_library(self, library: Any) -> None:
        self.callees.append(library)

    def finalize(self) -> None:
        if self._needs_environment:
            super().finalize()
        self._finalized = True

    @property
    def codegen(self) -> Any:
        return self._codegen if self._needs_environment else _NO_ENVIRONMENTS

    def _get_module_for_linking(self) -> Any:
        return self._with_callees

    @cached_property
    def _with_callees(self) -> Any:
        whole = self._final_module.clone()
        reached = self.reached({})
        for library in reached:
            if isinstance(library, HelperLibrary):
                for module in library.modules:
                    whole.link_in(module, preserve=True)
        for function in whole.functions:
            if not function.is_declaration and function.linkage == llvm.Linkage.external:
                function.linkage = "linkonce_odr"
        for library in reached:
            if not isinstance(library, HelperLibrary):
                whole.link_in(library._get_module_for_linking(), preserve=True)  # noqa: SLF001
        return whole

    def reached(self, found: dict[Any, None]) -> dict[Any, None]:
        """Add this library and all that it calls to an ordered set."""
        found[self] = None
        for library in self.callees:
            if isinstance(library, HelperLibrary) and library not in found:
                library.reached(found)
            found[library] = None
        return found


class KernelLibrary(JITCodeLibrary):
    """Numba's first two rounds serve to prune reference counts, which kernels don't have."""

    def add_ir_module(self, ir_module: Any) -> None:
        for function in ir_module.functions:
            if not function.is_declaration and function.linkage == "":
                function.attributes.add("noinline")  # or its wrapper for Python gets a second copy
        super().add_ir_module(ir_module)

    def _optimize_functions(self, ll_module: Any) -> None:
        pass

    def _optimize_final_module(self) -> None:
        tuning = llvm.create_pipeline_tuning_options(speed_level=int(config.OPT))  # type: ignore[attr-defined]
        tuning.loop_vectorization, tuning.slp_vectorization = True, False
        builder = llvm.create_pass_builder(self._codegen._tm, tuning)  # noqa: SLF001
        builder.getModulePassManager().run(self._final_module, builder)
