; Guards that keep LLVM from changing what a cross-lane operation means. Each emits no instruction
; of its own. The third guard of whole-wave mode, the tied output, is in generate/fused.rs.

; Fixes one ordinary value for what came from an inactive lane.
define weak_odr hidden i32 @wavekit.freeze(i32 %value) alwaysinline nounwind {
  %frozen = freeze i32 %value
  ret i32 %frozen
}

; Makes a constant a value of its own. Otherwise an identity shares its register with the user's
; equal constant, and whole-wave mode then writes that register in idle lanes too.
define weak_odr hidden i32 @wavekit.hide_constant(i32 %value) alwaysinline convergent nounwind {
  %hidden = call i32 asm "", "=s,0"(i32 %value) convergent nounwind willreturn memory(none)
  ret i32 %hidden
}

; Puts a value in a vector register here and now. Otherwise a uniform result can be copied from its
; scalar register after a loop, and a lane that left early gets the value of the last pass.
define weak_odr hidden i32 @wavekit.pin_to_lane(i32 %value) alwaysinline convergent nounwind {
  %pinned = call i32 asm "", "=v,0"(i32 %value) convergent nounwind willreturn memory(none)
  ret i32 %pinned
}
