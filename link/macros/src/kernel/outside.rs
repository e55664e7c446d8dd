//! The types of a generic kernel, as its instances name them.
//!
//! Outside the body `T` is an alias, which has no bounds by which rustc could resolve `T::Sum`. A
//! generic alias with the kernel's bounds does resolve it.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::spanned::Spanned;
use syn::{Generics, Type, parse_quote_spanned};

use super::parse::name_of;

pub(super) struct Outside<'a> {
    private: &'a TokenStream,
    generics: &'a Generics,
    /// The items that the names need.
    pub aliases: Vec<TokenStream>,
}

impl<'a> Outside<'a> {
    pub(super) fn new(private: &'a TokenStream, generics: &'a Generics) -> Self {
        Self {
            private,
            generics,
            aliases: Vec::new(),
        }
    }

    pub(super) fn name(&mut self, ty: &Type) -> Type {
        if !self.projects(ty.to_token_stream()) {
            return ty.clone();
        }
        let (private, generics, bounds) =
            (self.private, self.generics, &self.generics.where_clause);
        let alias = format_ident!("__KernelType{}", self.aliases.len());
        // An alias must use each of its type parameters.
        let types = generics.type_params().map(|parameter| &parameter.ident);
        self.aliases.push(quote! {
            #[allow(type_alias_bounds)]
            type #alias #generics #bounds = <(#ty, (#(#types,)*)) as #private::First>::Type;
        });
        let names = generics.params.iter().map(name_of);
        parse_quote_spanned!(ty.span()=> #alias<#(#names),*>)
    }

    /// Whether a path starts with a type parameter, and goes on.
    fn projects(&self, tokens: TokenStream) -> bool {
        let mut tokens = tokens.into_iter().peekable();
        while let Some(token) = tokens.next() {
            let is_found = match (token, tokens.peek()) {
                (TokenTree::Group(group), _) => self.projects(group.stream()),
                (TokenTree::Ident(name), Some(TokenTree::Punct(next))) => {
                    next.as_char() == ':' && self.generics.type_params().any(|it| it.ident == name)
                }
                _ => false,
            };
            if is_found {
                return true;
            }
        }
        false
    }
}
