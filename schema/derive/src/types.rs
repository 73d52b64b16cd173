use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Error, Fields, ItemEnum, ItemStruct, Result, Type, ext::IdentExt, parse_quote};

use crate::fields::{Options, doc};

fn describe_field(
    name: &str,
    doc: &TokenStream,
    ty: &Type,
    options: &Options,
    default: TokenStream,
) -> Result<TokenStream> {
    let (range, unit, file) = (options.range()?, options.unit(name), options.file);
    Ok(quote!(d::Field {
        name: #name, doc: #doc, unit: #unit, range: #range, is_file: #file, default: #default,
        shape: <#ty as d::Describe>::shape,
    }))
}

/// A constant that holds `text`, and is called `name` in capitals.
fn constant(name: &str, text: &str) -> TokenStream {
    let mut capitals = String::new();
    for letter in name.chars() {
        capitals.extend((letter.is_uppercase() && !capitals.is_empty()).then_some('_'));
        capitals.push(letter.to_ascii_uppercase());
    }
    let ident = format_ident!("{capitals}");
    quote!(#[doc(hidden)] #[allow(dead_code)] pub const #ident: &'static str = #text;)
}

pub fn expand_struct(mut item: ItemStruct, has_check: bool) -> Result<TokenStream> {
    let ident = item.ident.clone();
    let (mut described, mut helpers, mut defaults, mut idents) = (vec![], vec![], vec![], vec![]);
    for field in &mut item.fields {
        let field_ident = field.ident.clone().ok_or_else(|| Error::new_spanned(&field, "fields need names"))?;
        let (name, ty) = (field_ident.unraw().to_string(), field.ty.clone());
        let options = Options::take(&mut field.attrs)?;
        helpers.push(constant(&name, &name));
        let mut default_value = quote!(None);
        if !options.required {
            let (default_fn, is_default_fn) = (format_ident!("default_{name}"), format_ident!("is_default_{name}"));
            let default = options.default.as_ref().map_or(quote!(Default::default()), |value| quote!(#value));
            helpers.push(quote! {
                fn #default_fn() -> #ty { #default }
                #[allow(clippy::ptr_arg, clippy::borrowed_box)]
                fn #is_default_fn(value: &#ty) -> bool { *value == Self::#default_fn() }
            });
            let (default_path, skip_path) = (format!("{ident}::{default_fn}"), format!("{ident}::{is_default_fn}"));
            field.attrs.push(parse_quote!(#[serde(default = #default_path, skip_serializing_if = #skip_path)]));
            defaults.push(quote!(#field_ident: Self::#default_fn()));
            default_value = quote!(Some(|| d::Describe::to_value(&#ident::#default_fn())));
        }
        described.push(describe_field(&name, &doc(&field.attrs), &ty, &options, default_value)?);
        idents.push(field_ident);
    }
    let default = (defaults.len() == idents.len())
        .then(|| quote!(impl Default for #ident { fn default() -> Self { Self { #(#defaults),* } } }));
    let (name, doc, check) = (ident.to_string(), doc(&item.attrs), has_check.then(|| quote!(self.check(walker);)));
    helpers.push(constant("type", &name));
    let indices: Vec<usize> = (0..idents.len()).collect();
    Ok(quote! {
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(deny_unknown_fields)]
        #item
        impl #ident { #(#helpers)* }
        #default
        const _: () = {
            use ::audiograph_schema::describe as d;
            static RECORD: d::Record = d::Record { name: #name, doc: #doc, fields: &[#(#described),*] };
            impl d::Describe for #ident {
                const IS_RECORD: bool = true;
                fn shape() -> d::Shape { d::Shape::Record(&RECORD) }
                fn to_value(&self) -> d::Value {
                    d::Value::Record(vec![#((RECORD.fields[#indices].name, d::Describe::to_value(&self.#idents))),*])
                }
                #[allow(unused_variables)]
                fn walk(&self, walker: &mut d::Walker<'_>) {
                    #(walker.field(&RECORD.fields[#indices], &self.#idents);)*
                    #check
                }
            }
        };
    })
}

pub fn expand_enum(mut item: ItemEnum, has_check: bool) -> Result<TokenStream> {
    let ident = item.ident.clone();
    let (mut described, mut values, mut walks) = (vec![], vec![], vec![]);
    let mut constants = vec![constant("type", &ident.to_string())];
    for (index, variant) in item.variants.iter_mut().enumerate() {
        let options = Options::take(&mut variant.attrs)?;
        let (variant_ident, name, doc) = (&variant.ident, variant.ident.to_string(), doc(&variant.attrs));
        let payload = match &variant.fields {
            Fields::Unit => {
                values.push(quote!(Self::#variant_ident => d::Value::Variant(#name, None)));
                walks.push(quote!(Self::#variant_ident => {}));
                quote!(None)
            }
            Fields::Unnamed(fields) if fields.unnamed.len() == 1 => {
                values.push(quote! {
                    Self::#variant_ident(inner) => d::Value::Variant(#name, Some(Box::new(d::Describe::to_value(inner))))
                });
                walks.push(quote!(Self::#variant_ident(inner) => walker.payload(&CHOICE.variants[#index], inner)));
                let field = describe_field(&name, &doc, &fields.unnamed[0].ty, &options, quote!(None))?;
                quote!(Some(#field))
            }
            _ => return Err(Error::new_spanned(variant, "put the variant's fields in an #[asset] struct")),
        };
        constants.push(constant(&name, &name));
        described.push(quote!(d::Variant { name: #name, doc: #doc, payload: #payload }));
    }
    let (name, doc, check) = (ident.to_string(), doc(&item.attrs), has_check.then(|| quote!(self.check(walker);)));
    Ok(quote! {
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        #item
        impl #ident { #(#constants)* }
        const _: () = {
            use ::audiograph_schema::describe as d;
            static CHOICE: d::Choice = d::Choice { name: #name, doc: #doc, variants: &[#(#described),*] };
            impl d::Describe for #ident {
                fn shape() -> d::Shape { d::Shape::Choice(&CHOICE) }
                fn to_value(&self) -> d::Value { match self { #(#values),* } }
                #[allow(unused_variables)]
                fn walk(&self, walker: &mut d::Walker<'_>) {
                    match self { #(#walks),* }
                    #check
                }
            }
        };
    })
}
