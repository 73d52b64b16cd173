use proc_macro2::TokenStream;
use quote::quote;
use syn::{Attribute, Error, Expr, ExprRange, Lit, LitStr, Meta, Result};

const UNITS: [(&str, &str); 12] = [
    ("db", "dB"),
    ("lufs", "LUFS"),
    ("ms", "ms"),
    ("s", "s"),
    ("hz", "Hz"),
    ("rate", "Hz"),
    ("st", "st"),
    ("m", "m"),
    ("deg", "°"),
    ("percent", "%"),
    ("bpm", "BPM"),
    ("mb", "MB"),
];

/// What `#[field(..)]` says.
#[derive(Default)]
pub struct Options {
    pub required: bool,
    pub file: bool,
    pub default: Option<Expr>,
    range: Option<ExprRange>,
    unit: Option<String>,
}

impl Options {
    /// Reads the attribute and removes it, since the compiler would not know it.
    pub fn take(attributes: &mut Vec<Attribute>) -> Result<Self> {
        let mut options = Self::default();
        for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("field")) {
            attribute.parse_nested_meta(|meta| {
                match meta.path.get_ident().map(ToString::to_string).as_deref() {
                    Some("required") => options.required = true,
                    Some("file") => options.file = true,
                    Some("default") => options.default = Some(meta.value()?.parse()?),
                    Some("range") => options.range = Some(meta.value()?.parse()?),
                    Some("unit") => options.unit = Some(meta.value()?.parse::<LitStr>()?.value()),
                    _ => return Err(meta.error("expected required, file, default, range or unit")),
                }
                Ok(())
            })?;
        }
        attributes.retain(|attribute| !attribute.path().is_ident("field"));
        Ok(options)
    }

    pub fn range(&self) -> Result<TokenStream> {
        match &self.range {
            None => Ok(quote!(None)),
            Some(ExprRange { start: Some(start), end: Some(end), .. }) => {
                Ok(quote!(Some(((#start) as f64, (#end) as f64))))
            }
            Some(open) => Err(Error::new_spanned(open, "a range needs both ends")),
        }
    }

    pub fn unit(&self, field_name: &str) -> &str {
        let suffix = field_name.rsplit('_').next().unwrap_or_default();
        let implied = UNITS.iter().find(|(known, _)| *known == suffix).map_or("", |(_, unit)| unit);
        self.unit.as_deref().unwrap_or(implied)
    }
}

/// The doc comment as one paragraph. Only tools show it, so WebAssembly is spared the download.
pub fn doc(attributes: &[Attribute]) -> TokenStream {
    let lines = attributes.iter().filter_map(|attribute| match &attribute.meta {
        Meta::NameValue(pair) if pair.path.is_ident("doc") => match &pair.value {
            Expr::Lit(syn::ExprLit { lit: Lit::Str(text), .. }) => Some(text.value().trim().to_owned()),
            _ => None,
        },
        _ => None,
    });
    let text = lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" ");
    quote!(if cfg!(target_family = "wasm") { "" } else { #text })
}
