//! `kernel!`.

mod attributes;
mod entry;
mod outside;
mod parse;

use proc_macro2::{TokenStream, TokenTree};
use syn::parse::ParseStream;

use parse::Kernel;

pub(crate) fn expand(wavekit: &TokenTree, input: ParseStream) -> syn::Result<TokenStream> {
    let mut entries = TokenStream::new();
    while !input.is_empty() {
        entries.extend(entry::entries(wavekit, &input.parse::<Kernel>()?));
    }
    Ok(entries)
}
