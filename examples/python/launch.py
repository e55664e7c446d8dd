"""Launches wavekit's kernels from Python, by the signatures in their code object.

It needs only the HIP runtime. docs/reference/formats.md describes the signatures.
"""

import ctypes
import json
import os
import struct
from pathlib import Path
from typing import Any

# PyTorch brings a runtime of its own: set WAVEKIT_HIP to torch/lib/libamdhip64.so.
HIP = ctypes.CDLL(os.environ.get("WAVEKIT_HIP") or "libamdhip64.so")
HIP.hipGetErrorString.restype = ctypes.c_char_p
DEVICE_TO_HOST = 2

# For each of Rust's scalars, its letter in `struct` and its name in PyTorch.
SCALARS = {
    "bool": ("?", "bool"),
    "u8": ("B", "uint8"),
    "i8": ("b", "int8"),
    "u16": ("H", "uint16"),
    "i16": ("h", "int16"),
    "u32": ("I", "uint32"),
    "i32": ("i", "int32"),
    "u64": ("Q", "uint64"),
    "i64": ("q", "int64"),
    "usize": ("Q", "uint64"),
    "isize": ("q", "int64"),
    "half::binary16::f16": ("e", "float16"),
    "half::bfloat::bf16": ("", "bfloat16"),
    "f32": ("f", "float32"),
    "f64": ("d", "float64"),
}


def call(function: str, *arguments: Any) -> None:
    """Calls one of HIP's functions, and raises its error."""
    if status := getattr(HIP, function)(*arguments):
        raise RuntimeError(f"{function}: {HIP.hipGetErrorString(status).decode()}")


def pack(kind: dict[str, Any], value: Any) -> bytes:
    """A number, a sequence for an array, a dict for a struct, or any type's bytes."""
    data = bytearray(kind["size"])
    if isinstance(value, bytes):
        data = bytearray(value)
    elif "element" in kind:
        data = bytearray().join(pack(kind["element"], item) for item in value)
    elif "fields" in kind:
        for field in kind["fields"]:
            part = pack(field["type"], value[field["name"]])
            data[field["offset"] : field["offset"] + len(part)] = part
    elif letter := SCALARS.get(kind.get("name", ""), ("", ""))[0]:
        struct.pack_into("<" + letter, data, 0, value)
    else:
        raise TypeError(f"give a {kind.get('name', 'value of this type')} as bytes")
    if len(data) != kind["size"]:
        raise ValueError(f"{value!r} has {len(data)} bytes, not {kind['size']}")
    return bytes(data)


def pack_tensor(param: dict[str, Any], tensor: Any) -> bytes:
    """A contiguous tensor on the GPU, as a `Global` or as a raw pointer."""
    kind = param["type"]
    dtype = str(tensor.dtype).removeprefix("torch.")
    wanted = SCALARS.get(kind["name"], ("", dtype))[1]
    size = tensor.numel() * tensor.element_size()
    if dtype != wanted or size % kind["size"] or tensor.data_ptr() % kind["align"]:
        raise TypeError(f"`{param['name']}` needs elements of {kind['name']}")
    if not tensor.is_contiguous():
        raise ValueError(f"`{param['name']}` must be contiguous")
    return struct.pack("<QQ", tensor.data_ptr(), size // kind["size"])[: param["size"]]


def axes(size: int | tuple[int, ...]) -> tuple[int, ...]:
    """A size along three axes."""
    return ((size if isinstance(size, tuple) else (size,)) + (1, 1))[:3]


class Module:
    """A code object on the current GPU."""

    def __init__(self, file: str | Path) -> None:
        self.code = Path(file).read_bytes()
        self.handle = ctypes.c_void_p()
        self.variables: dict[str, bytes | None] = {}
        call("hipModuleLoadData", ctypes.byref(self.handle), self.code)

    def variable(self, name: str) -> bytes | None:
        """The bytes of a global variable, if there is one."""
        if name not in self.variables:
            address, size = ctypes.c_void_p(), ctypes.c_size_t()
            results = ctypes.byref(address), ctypes.byref(size)
            self.variables[name] = None
            if HIP.hipModuleGetGlobal(*results, self.handle, name.encode()):
                # Or PyTorch would find the error, and take it for its own.
                HIP.hipGetLastError()
            else:
                data = ctypes.create_string_buffer(size.value)
                call("hipMemcpy", data, address, size, DEVICE_TO_HOST)
                self.variables[name] = data.raw
        return self.variables[name]

    def launch(
        self,
        kernel: str,
        groups: int | tuple[int, ...],
        threads: int | tuple[int, ...] | None = None,
        stream: int = 0,
        /,
        **arguments: Any,
    ) -> None:
        """Queues a kernel, with its arguments by name."""
        signature = json.loads(self.variable(f"{kernel}.signature") or "{}")
        if signature.get("version") != 1:
            raise LookupError(f"there is no signature of version 1 for `{kernel}`")
        names = [param["name"] for param in signature["params"]]
        if sorted(names) != sorted(arguments):
            raise TypeError(f"`{kernel}` takes {names}")
        if declared := self.variable(f"{kernel}.workgroup"):
            threads = struct.unpack("<3I", declared)
        if threads is None:
            raise TypeError(f"`{kernel}` declares no workgroup, and needs `threads`")

        data, lds = bytearray(), 0
        for param in signature["params"]:
            value = arguments[param["name"]]
            data += bytes(param["offset"] - len(data))
            if param["kind"] == "value":
                data += pack(param["type"], value)
            elif param["kind"] == "lds":
                data += struct.pack("<I", value)
                lds += (value * param["type"]["size"] + 15) // 16 * 16
            else:
                data += pack_tensor(param, value)

        function, size = ctypes.c_void_p(), ctypes.c_size_t(len(data))
        call(
            "hipModuleGetFunction", ctypes.byref(function), self.handle, kernel.encode()
        )
        packed = ctypes.create_string_buffer(bytes(data))
        # HIP's keys for the arguments, for their size, and for the end of the list.
        keyed = 1, ctypes.addressof(packed), 2, ctypes.addressof(size), 3
        extra, queue = (ctypes.c_void_p * 5)(*keyed), ctypes.c_void_p(stream)
        shape = axes(groups) + axes(threads)
        call("hipModuleLaunchKernel", function, *shape, lds, queue, None, extra)
