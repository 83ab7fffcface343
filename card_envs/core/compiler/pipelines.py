"""Numba's compiler, as helpers and kernels use it.

This package's own compiled code is plain: it has no inner functions, `with` or array expressions,
and no variable index that counts from the end. So it takes a shorter way, and runs faster. A game
from elsewhere may use all that Numba offers.
"""

from typing import Any, cast

from numba import types
from numba.core import ir
from numba.core.compiler import Compiler
from numba.core.compiler_machinery import AnalysisPass, register_pass
from numba.core.typed_passes import IRLegalization
from numba.core.untyped_passes import IRProcessing

from card_envs.core.compiler.garbage import uncollected
from card_envs.core.compiler.linking import HelperLibrary, KernelLibrary
from card_envs.core.compiler.scalars import IN_PLACE_OF

_NOT_NEEDED = {
    *("WithLifting", "InlineClosureLikes", "MakeFunctionToJitFunction", "InlineInlinables"),
    *("RewriteSemanticConstants", "DeadBranchPrune", "RewriteDynamicRaises", "FindLiterallyCalls"),
    *("LiteralUnroll", "LiteralPropagationSubPipelinePass", "InlineOverloads", "NopythonRewrites"),
    *("NoPythonSupportedFeatureValidation", "DumpParforDiagnostics"),
}


def _unsigned(index: Any) -> Any:
    if isinstance(index, types.BaseTuple):
        return types.BaseTuple.from_types([_unsigned(each) for each in cast(Any, index)])
    return types.uintp if isinstance(index, types.Integer) else index


@register_pass(mutates_CFG=False, analysis_only=True)
class _IndexFromTheFront(AnalysisPass):
    """Take every index as unsigned. Counting from the end costs three instructions each time."""

    _name = "card_envs_index_from_the_front"

    def __init__(self) -> None:
        AnalysisPass.__init__(self)

    def run_pass(self, state: Any) -> bool:
        for node, signature in list(state.calltypes.items()):
            reads = isinstance(node, ir.Expr) and node.op == "getitem"
            if (reads or isinstance(node, ir.SetItem)) and isinstance(
                signature.args[0], types.Array
            ):
                array, index, *value = signature.args
                del state.calltypes[node]
                state.calltypes[node] = signature.replace(args=(array, _unsigned(index), *value))
        return False


@register_pass(mutates_CFG=False, analysis_only=True)
class _ReplaceBuiltins(AnalysisPass):
    _name = "card_envs_replace_builtins"

    def __init__(self) -> None:
        AnalysisPass.__init__(self)

    def run_pass(self, state: Any) -> bool:
        for block in state.func_ir.blocks.values():
            for found in (statement.value for statement in block.find_insts(ir.Assign)):
                if isinstance(found, ir.Global) and found.name in IN_PLACE_OF:
                    found.value = IN_PLACE_OF[found.name]
                    found.name = found.value.__name__
        return False


class HelperCompiler(Compiler):
    library_class: Any = HelperLibrary

    def define_pipelines(self) -> Any:
        state = self.state
        state.library = self.library_class(state.targetctx.codegen(), state.func_id.func_qualname)
        state.library.enable_object_caching()
        state.flags.noalias = getattr(state.func_id.func, "arguments_apart", False)
        (passes,) = super().define_pipelines()
        if state.func_id.modname.startswith("card_envs."):
            passes.passes = [each for each in passes.passes if each[0].__name__ not in _NOT_NEEDED]
            passes.add_pass_after(_ReplaceBuiltins, IRProcessing)
            passes.add_pass_after(_IndexFromTheFront, IRLegalization)
            passes.finalize()
        return [passes]


class KernelCompiler(HelperCompiler):
    library_class = KernelLibrary

    def compile_extra(self, func: Any) -> Any:
        with uncollected():
            return super().compile_extra(func)
