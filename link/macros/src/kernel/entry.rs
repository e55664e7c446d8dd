//! The exported function of a kernel, or of each of its instances.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{GenericArgument, GenericParam, Ident, Type};

use super::attributes::{Array, Attributes, Instance};
use super::outside::Outside;
use super::parse::{Kernel, Parameter, bare, name_of};

pub(super) fn entries(wavekit: &TokenTree, kernel: &Kernel) -> TokenStream {
    let instances = &kernel.attributes.instances;
    if instances.is_empty() {
        return entry(wavekit, kernel, &kernel.name);
    }
    let others = kernel.attributes.others.iter();
    let conditions = Vec::from_iter(others.filter(|attribute| attribute.path().is_ident("cfg")));
    // An instance is an ordinary kernel, in a scope where the generic names have its values.
    let instance = |Instance { name, arguments }: &Instance| {
        let values = kernel.generics.params.iter().zip(arguments).map(value);
        let entry = entry(wavekit, kernel, name);
        quote!(#(#conditions)* const _: () = { #(#values)* #entry };)
    };
    instances.iter().map(instance).collect()
}

fn value((parameter, argument): (&GenericParam, &GenericArgument)) -> TokenStream {
    match parameter {
        GenericParam::Const(constant) => {
            let (name, ty) = (&constant.ident, &constant.ty);
            quote!(#[allow(unused_braces)] const #name: #ty = #argument;)
        }
        _ => {
            let name = name_of(parameter);
            quote!(type #name = #argument;)
        }
    }
}

fn entry(wavekit: &TokenTree, kernel: &Kernel, name: &Ident) -> TokenStream {
    let Kernel {
        attributes,
        visibility,
        generics,
        workgroup,
        parameters,
        body,
        ..
    } = kernel;
    let private = quote!(#wavekit::__private);
    let (others, axes, summary) = (&attributes.others, &attributes.axes, attributes.summary());
    let symbol = name.unraw().to_string();
    let lds = Ident::new("lds", Span::mixed_site());

    let shape = match axes.is_empty() {
        true => quote!(#wavekit::Dynamic),
        false => quote!(#wavekit::Fixed<#({ #axes }),*>),
    };
    let size = (!axes.is_empty()).then(|| {
        // wavekit-build reads this, and compiles the kernel for that many threads.
        let symbol = format!("{symbol}.workgroup");
        let size = three_axes(axes.iter());
        quote!(#wavekit::__export!(#symbol, __KERNEL_WORKGROUP: [u32; 3] = #size);)
    });
    let tuning = tuning(wavekit, attributes, &symbol);
    let covers = covers(attributes);
    let taken =
        format!("`{symbol}` is the name of a function that `core` calls: rename the kernel");
    let record = format!("{symbol}.signature");

    let mut outside = Outside::new(&private, generics);
    let arrays = attributes.arrays.iter();
    let array_parameters =
        (arrays.clone()).map(|Array { name, element, .. }| quote!(#name: #wavekit::Lds<#element>));
    let array_bytes = arrays.clone().map(|Array { element, len, .. }| {
        let element = outside.name(element);
        quote!(#private::LdsAllocator::bytes::<#element>(#len))
    });
    let array_bytes = Vec::from_iter(array_bytes);
    let array_arguments = arrays.map(|Array { len, .. }| quote!(#lds.array(const { #len })));

    let pass = |it: &Parameter| Passed::new(&private, &lds, &it.name, &outside.name(&it.ty));
    let passed = Vec::from_iter(parameters.iter().map(pass));
    let aliases = outside.aliases;
    let raw = passed.iter().map(|passed| &passed.raw);
    let arguments = passed.iter().map(|passed| &passed.argument);
    let descriptions = passed.iter().map(|passed| &passed.description);
    let parameters = parameters.iter().map(|parameter| {
        let (mutability, name, ty) = (&parameter.mutability, &parameter.name, &parameter.ty);
        quote!(#mutability #name: #ty)
    });
    let (names, bounds) = (generics.params.iter().map(name_of), &generics.where_clause);

    quote! {
        #(#aliases)*
        #wavekit::__entry! { [#(#others)*] #visibility #name (#(#raw),*) {
            #size
            #tuning
            #wavekit::__signature!(#record, #summary, #covers, [#(#descriptions),*]);
            const _: () = ::core::assert!(!#private::is_run_time_function(#symbol), #taken);

            type __KernelShape = #shape;
            #[inline(always)]
            #[allow(clippy::too_many_arguments, clippy::extra_unused_type_parameters)]
            fn __kernel_body #generics(
                #[allow(unused_variables)] #workgroup: &mut #wavekit::Workgroup<__KernelShape>,
                #(#array_parameters,)*
                #(#parameters),*
            ) #bounds #body

            type __KernelLds = #private::LdsAllocator<{ 0 #(+ #array_bytes)* }>;
            #[allow(unused_mut)]
            let mut #lds = __KernelLds::enter();
            __kernel_body::<#(#names),*>(
                &mut #private::enter_kernel(&#lds),
                #(#array_arguments,)*
                #(#arguments),*
            )
        } }
    }
}

/// An array of the `sizes`, with 1 for each axis that they leave out.
fn three_axes(sizes: impl ExactSizeIterator<Item: ToTokens>) -> TokenStream {
    let ones = (sizes.len()..3).map(|_| quote!(1));
    quote!([#(#sizes,)* #(#ones),*])
}

/// `#[covers(..)]`, as the signature takes it.
fn covers(attributes: &Attributes) -> TokenStream {
    if attributes.covers.is_empty() {
        return quote!(::core::option::Option::None);
    }
    let sizes = three_axes(attributes.covers.iter().map(|size| {
        quote_spanned!(size.span()=> ::core::num::NonZeroUsize::new(#size)
            .expect("#[covers(..)] takes sizes of at least 1")
            .get())
    }));
    quote!(::core::option::Option::Some(#sizes))
}

/// The record from which wavekit-build reads `#[occupancy(..)]` and `#[scratch(..)]`.
fn tuning(wavekit: &TokenTree, attributes: &Attributes, kernel: &str) -> Option<TokenStream> {
    let waves = match (&attributes.occupancy, attributes.scratch) {
        (None, None) => return None,
        (None, _) => quote!(0),
        (Some(waves), _) => quote_spanned!(waves.span()=> ::core::num::NonZeroU32::new(#waves)
            .expect("#[occupancy(..)] takes at least 1 wave")
            .get()),
    };
    let (symbol, scratch) = (format!("{kernel}.tuning"), attributes.scratch.unwrap_or(0));
    Some(quote!(#wavekit::__export!(#symbol, __KERNEL_TUNING: [u32; 2] = [#waves, #scratch]);))
}

/// One parameter on its way from the launch to the body.
struct Passed {
    /// As the exported function takes it.
    raw: TokenStream,
    argument: TokenStream,
    /// For the signature.
    description: TokenStream,
}

impl Passed {
    fn new(private: &TokenStream, lds: &Ident, name: &Ident, ty: &Type) -> Self {
        let label = name.unraw().to_string();
        let (passing, raw) = if is_plainly_direct(ty) {
            (quote!(#private::Passing::<#ty, true>), quote!(#ty))
        } else {
            let passing = quote!(#private::Passing::<#ty, {
                #[allow(unused_imports)]
                use #private::Aggregate as _;
                <#private::Probe<#ty>>::IS_DIRECT
            }>);
            (passing.clone(), quote!(<#passing as #private::Passed>::Raw))
        };
        let enter = quote_spanned!(ty.span()=> enter::<#ty, _>);
        Self {
            raw: quote!(#name: #raw),
            argument: quote!(#passing::#enter(#name, &mut #lds)),
            description: quote!((#label, #passing)),
        }
    }
}

/// Whether the type's name alone says that it needs no conversion. This keeps the signature of most
/// kernels readable, and spares rustc the search.
fn is_plainly_direct(ty: &Type) -> bool {
    const NAMES: &str = "Global u8 i8 u16 i16 u32 i32 u64 i64 usize isize f32 f64";
    match bare(ty) {
        Type::Ptr(_) => true,
        Type::Path(path) if path.qself.is_none() && path.path.segments.len() == 1 => {
            (NAMES.split(' ')).any(|name| path.path.segments[0].ident == name)
        }
        _ => false,
    }
}
