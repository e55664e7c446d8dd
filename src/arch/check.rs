//! The library's checks, each named for what it finds.
//!
//! The name costs no instruction. It stays in the line tables as an inlined call, and the simulator
//! gives it as the cause of a trap, with spaces for the underscores.

macro_rules! checks {
    ($($name:ident($($value:ident),*): $($text:literal)+,)*) => {$(
        /// Traps unless `passes` holds in every active lane.
        #[inline(always)]
        pub fn $name(passes: bool $(, $value: usize)*) {
            super::trap::require(passes, site!($($text)+), [$($value),*]);
        }
    )*};
}

/// The message of a debug build, with a value between each two texts.
macro_rules! site {
    ($first:literal $($rest:literal)*) => {
        concat!($first $(, "\0\0", $rest)*)
    };
}

checks! {
    index_out_of_bounds(len, index): "index out of bounds: the len is " " but the index is " "",
    range_out_of_bounds(len, from, to): "range out of bounds: the len is " " but the range is " ".." "",
    field_is_outside_its_element(): "the field is outside its element",
    length_is_zero(): "the length is zero",
    slice_is_misaligned(address, align): "the slice starts at " ", which is no multiple of " "",
    slice_is_too_long_for_a_buffer(len, most): "the slice has " " elements, and a buffer at most " "",
    stride_out_of_range(stride): "the stride " " is out of range",
    tile_is_too_short_or_misaligned(): "the tile is too short, or misaligned",
    lds_is_too_small_for_the_stages(stages): "the LDS is too small for " " stages",
    lds_is_too_small_for_the_tile(len, needed): "the LDS has " " elements, and its tiles need " ", at a multiple of 16 bytes",
    part_is_outside_the_tile(row, column): "the part at row " " and column " " is not inside the tile, at multiples of 16",
    too_many_tiles(tiles): "a stream has " " tiles, and can have at most 2^32 - 1",
    pages_do_not_suit_the_tiles(lines): "a page of " " rows is not a whole number of tiles, or its rows overlap",
    page_table_is_too_short(len, pages): "the page table has " " entries, for " " pages",
    page_is_outside_the_matrix(page): "page " " is not all inside the matrix",
    some_lanes_are_idle(): "some lanes of the wave are idle, and a product needs all",
    width_is_not_a_power_of_two(width): "the width " " is not a power of two",
    no_such_thread(thread, size): "there is no thread " " in a workgroup of " "",
    state_was_not_cleared(chunk, groups): "the state was not cleared: it hands out chunk " " of " "",
    storage_is_too_short(len, needed): "the storage has " " elements, and needs " "",
    kernel_is_of_another_algorithm(): "the kernel calls another algorithm of `grid` than the host asks for",
    kernel_has_other_types_than_the_host_expects(): "the kernel's types do not fit what the host asks for",
    parameter_has_invalid_bits(): "a parameter's bits are no value of its type",
}
