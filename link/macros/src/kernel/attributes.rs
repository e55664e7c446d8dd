//! The attributes that `kernel!` reads itself.

use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::{
    AngleBracketedGenericArguments, Attribute, Error, Expr, ExprLit, GenericArgument, Ident, Lit,
    Meta, Result, Token, Type, TypeArray,
};

const SIZE: &str =
    "write the size once, as #[workgroup(X)], #[workgroup(X, Y)] or #[workgroup(X, Y, Z)]";
const COVERS: &str =
    "write a workgroup's work once, as #[covers(X)], #[covers(X, Y)] or #[covers(X, Y, Z)]";
const LDS: &str = "write LDS arrays as #[lds(name: [Type; LENGTH], ..)]. For one whose length \
    the launch chooses, take a parameter `name: Lds<Type>`";
const OCCUPANCY: &str = "write the waves for each SIMD once, as #[occupancy(N)]";
const SCRATCH: &str = "write #[scratch(allow)] or #[scratch(deny)], once";
pub(super) const INSTANCES: &str = "#[instances(name = <f32, 4>, ..)]";

#[derive(Default)]
pub(super) struct Attributes {
    /// Empty if the launch chooses the size.
    pub axes: Vec<Expr>,
    /// Empty if a workgroup covers its threads.
    pub covers: Vec<Expr>,
    pub arrays: Vec<Array>,
    pub instances: Vec<Instance>,
    pub occupancy: Option<Expr>,
    /// wavekit-build's number for the level.
    pub scratch: Option<u32>,
    /// Those that are rustc's.
    pub others: Vec<Attribute>,
}

/// `name: [element; len]`.
pub(super) struct Array {
    pub name: Ident,
    pub element: Type,
    pub len: Expr,
}

/// `name = <arguments>`.
pub(super) struct Instance {
    pub name: Ident,
    pub arguments: Vec<GenericArgument>,
}

impl Parse for Attributes {
    fn parse(input: ParseStream) -> Result<Self> {
        let mut sorted = Self::default();
        for attribute in Attribute::parse_outer(input)? {
            let name = attribute.path().get_ident().map(Ident::to_string);
            match name.as_deref() {
                Some("workgroup") => axes(&mut sorted.axes, &attribute, SIZE)?,
                Some("covers") => axes(&mut sorted.covers, &attribute, COVERS)?,
                Some("lds") => sorted.arrays.extend(list(&attribute, LDS)?),
                Some("instances") => {
                    let form = format!("write instances as {INSTANCES}");
                    sorted.instances.extend(list(&attribute, &form)?);
                }
                Some("occupancy") => match attribute.parse_args() {
                    Ok(waves) if sorted.occupancy.is_none() => sorted.occupancy = Some(waves),
                    _ => return Err(Error::new_spanned(attribute, OCCUPANCY)),
                },
                Some("scratch") => {
                    let level = attribute.parse_args::<Ident>().map(|it| it.to_string());
                    sorted.scratch = match (level.as_deref(), sorted.scratch) {
                        (Ok("allow"), None) => Some(1),
                        (Ok("deny"), None) => Some(2),
                        _ => return Err(Error::new_spanned(attribute, SCRATCH)),
                    };
                }
                _ => sorted.others.push(attribute),
            }
        }
        Ok(sorted)
    }
}

impl Attributes {
    /// The first paragraph of the documentation, as one line.
    pub(super) fn summary(&self) -> String {
        let texts = self
            .others
            .iter()
            .filter_map(|attribute| match &attribute.meta {
                Meta::NameValue(pair) if pair.path.is_ident("doc") => match &pair.value {
                    Expr::Lit(ExprLit {
                        lit: Lit::Str(text),
                        ..
                    }) => Some(text.value() + "\n"),
                    _ => None,
                },
                _ => None,
            });
        let text = String::from_iter(texts);
        let lines = text.trim_start().lines().map(str::trim);
        Vec::from_iter(lines.take_while(|line| !line.is_empty())).join(" ")
    }
}

/// Reads one to three sizes into `sizes`, which must have none yet.
fn axes(sizes: &mut Vec<Expr>, attribute: &Attribute, form: &str) -> Result<()> {
    let is_first = sizes.is_empty();
    *sizes = list(attribute, form)?;
    match is_first && (1..=3).contains(&sizes.len()) {
        true => Ok(()),
        false => Err(Error::new_spanned(attribute, form)),
    }
}

/// The attribute's items, or an error that shows their `form`.
fn list<T: Parse>(attribute: &Attribute, form: &str) -> Result<Vec<T>> {
    let items = attribute.parse_args_with(Punctuated::<T, Token![,]>::parse_terminated);
    let items = items.map_err(|_| Error::new_spanned(attribute, form))?;
    Ok(Vec::from_iter(items))
}

impl Parse for Array {
    fn parse(input: ParseStream) -> Result<Self> {
        let name = input.parse()?;
        input.parse::<Token![:]>()?;
        let TypeArray { elem, len, .. } = input.parse()?;
        let element = *elem;
        Ok(Self { name, element, len })
    }
}

impl Parse for Instance {
    fn parse(input: ParseStream) -> Result<Self> {
        let name = input.parse()?;
        input.parse::<Token![=]>()?;
        let arguments = Vec::from_iter(input.parse::<AngleBracketedGenericArguments>()?.args);
        Ok(Self { name, arguments })
    }
}
