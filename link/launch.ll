; One word of the hidden kernel arguments, in the layout of code object versions 5 and 6.
define weak_odr hidden i32 @wavekit.hidden_word(i32 %index) alwaysinline nounwind {
  %base = call align 4 dereferenceable(256) ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %address = getelementptr inbounds i32, ptr addrspace(4) %base, i32 %index
  %word = load i32, ptr addrspace(4) %address, align 4, !invariant.load !{}
  ret i32 %word
}
