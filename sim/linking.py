"""Halves the time that numba takes to compile a kernel.

It would optimise each function that the kernel reaches and make machine code of it, and then do both again for each
caller, with that function inlined. Only the kernel's own machine code is ever run, so here only that is made.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from llvmlite import binding
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target


class _Library(JITCodeLibrary):  # type: ignore[misc]
    def _is_for_python(self) -> bool:
        return any(function.name.startswith("_ZN7cpython") for function in self._final_module.functions)

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout
        for function in module.functions:
            if not function.is_declaration:
                manager, builder = self._codegen._function_pass_manager(opt=1)
                manager.run(function, builder)

    def _optimize_final_module(self) -> None:
        if self._is_for_python():
            super()._optimize_final_module()

    def _finalize_final_module(self) -> None:
        if self._is_for_python():
            super()._finalize_final_module()
            return
        self._finalize_dynamic_globals()
        # numba stores a pointer in each function's `environment`, so those have to exist.
        names = (item.name for item in self._final_module.global_variables if item.name.startswith("_ZN08NumbaEnv"))
        self._codegen._add_module(
            binding.parse_assembly("".join(f'@"{name}" = common global ptr null\n' for name in names))
        )
        self._finalized = True


@contextmanager
def only_the_kernel() -> Iterator[None]:
    codegen = cpu_target.target_context.codegen()
    with global_compiler_lock:
        usual, codegen._library_class = codegen._library_class, _Library
        try:
            yield
        finally:
            codegen._library_class = usual
