//! A kernel as it is written, and what is wrong with one.

use proc_macro2::TokenTree;
use syn::parse::{Parse, ParseStream};
use syn::{
    Error, GenericParam, Generics, Ident, Result, Token, Type, Visibility, parenthesized, token,
};

use super::attributes::{Attributes, INSTANCES};

const FORM: &str = "write a kernel as `fn name(wg, parameter: Type, ..) { .. }`; \
    the first parameter has no type";

pub(super) struct Kernel {
    pub attributes: Attributes,
    pub visibility: Visibility,
    pub name: Ident,
    pub generics: Generics,
    pub workgroup: Ident,
    pub parameters: Vec<Parameter>,
    /// Left to rustc, whose messages are better.
    pub body: TokenTree,
}

pub(super) struct Parameter {
    pub mutability: Option<Token![mut]>,
    pub name: Ident,
    pub ty: Type,
}

impl Parse for Kernel {
    fn parse(input: ParseStream) -> Result<Self> {
        let (attributes, visibility) = (input.parse()?, input.parse()?);
        if input.peek(Token![unsafe]) {
            let fix = "a kernel is no `unsafe fn`: put an `unsafe` block in its body";
            return Err(input.error(fix));
        }
        if input.parse::<Token![fn]>().is_err() {
            let fix = "`kernel!` holds only kernels, `fn name(wg, ..) { .. }`: move this out of it";
            return Err(input.error(fix));
        }
        let (name, mut generics): (Ident, Generics) = (input.parse()?, input.parse()?);
        let list;
        parenthesized!(list in input);
        let workgroup = list.parse().map_err(|e| Error::new(e.span(), FORM))?;
        let mut parameters = Vec::new();
        while !list.is_empty() {
            let comma = list.parse::<Token![,]>();
            comma.map_err(|e| Error::new(e.span(), FORM))?;
            parameters.extend((!list.is_empty()).then(|| list.parse()).transpose()?);
        }
        if input.peek(Token![->]) {
            return Err(input.error("a kernel returns nothing: store its result in a `Global`"));
        }
        generics.where_clause = input.parse()?;
        if !input.peek(token::Brace) {
            return Err(input.error(FORM));
        }
        let kernel = Self {
            attributes,
            visibility,
            name,
            generics,
            workgroup,
            parameters,
            body: input.parse()?,
        };
        kernel.check_instances()?;
        Ok(kernel)
    }
}

impl Kernel {
    fn check_instances(&self) -> Result<()> {
        let (instances, wanted) = (&self.attributes.instances, self.generics.params.len());
        if let Some(lifetime) = self.generics.lifetimes().next() {
            let fix = "a kernel has no lifetimes: a `Global` needs none";
            return Err(Error::new_spanned(lifetime, fix));
        }
        if wanted > 0 && instances.is_empty() {
            let fix = format!("a generic kernel needs instances to launch: add {INSTANCES}");
            return Err(Error::new_spanned(&self.generics, fix));
        }
        for (index, instance) in instances.iter().enumerate() {
            let (name, given) = (&instance.name, instance.arguments.len());
            let problem = if given != wanted {
                format!(
                    "`{}` has {wanted} generic parameter(s), and `{name}` gives {given}",
                    self.name
                )
            } else if instances[..index].iter().any(|other| other.name == *name) {
                format!("two instances are named `{name}`: rename one")
            } else {
                continue;
            };
            return Err(Error::new(name.span(), problem));
        }
        Ok(())
    }
}

impl Parse for Parameter {
    fn parse(input: ParseStream) -> Result<Self> {
        let form = "write a parameter as `name: Type` or `mut name: Type`";
        let mutability = input.parse()?;
        let name = input.parse().map_err(|e| Error::new(e.span(), form))?;
        let colon = input.parse::<Token![:]>();
        colon.map_err(|e| Error::new(e.span(), form))?;
        let ty: Type = input.parse()?;
        let fix = match bare(&ty) {
            Type::Reference(_) | Type::Slice(_) => {
                "a kernel takes no reference or slice: write `Global<T>`, or pass the value itself"
            }
            Type::ImplTrait(_) => "name this type as a generic parameter, and give it instances",
            _ => {
                return Ok(Self {
                    mutability,
                    name,
                    ty,
                });
            }
        };
        Err(Error::new_spanned(ty, fix))
    }
}

/// The type without the invisible brackets that another macro puts around it.
pub(super) fn bare(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => bare(&group.elem),
        _ => ty,
    }
}

pub(super) fn name_of(parameter: &GenericParam) -> &Ident {
    match parameter {
        GenericParam::Const(constant) => &constant.ident,
        GenericParam::Type(ty) => &ty.ident,
        GenericParam::Lifetime(lifetime) => &lifetime.lifetime.ident,
    }
}
