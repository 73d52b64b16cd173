//! The `#[asset]` attribute behind Audiograph's field descriptions. Use it through `audiograph_schema::describe`.

mod fields;
mod types;

use proc_macro::TokenStream;
use syn::{Error, Item, parse_macro_input};

/// Makes a struct or enum an asset type: serialisable, comparable and described.
///
/// A field is optional and takes its type's default, unless `#[field(..)]` says otherwise:
///
/// | Key | Meaning |
/// |---|---|
/// | `required` | The source must give it |
/// | `default = 5.0` | Its value when left out |
/// | `range = 0..=10` | Bounds for every number inside it |
/// | `unit = "dB"` | Overrides the unit that the name's suffix implies |
/// | `file` | The text is a path or a glob within the project |
///
/// The name of each field and variant, and of the type, is also a constant: `Bus::VOLUME_DB`, `Node::LAYER`,
/// `Bus::TYPE`. Code that names one which has gone then stops compiling.
///
/// A struct with no required field gets `Default`. `#[asset(check)]` also calls the type's own
/// `fn check(&self, &mut Walker)` during validation. Variants hold nothing or one value.
#[proc_macro_attribute]
pub fn asset(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let has_check = match arguments.to_string().as_str() {
        "" => false,
        "check" => true,
        _ => return Error::new(proc_macro2::Span::call_site(), "expected `check`").into_compile_error().into(),
    };
    match parse_macro_input!(item as Item) {
        Item::Struct(item) => types::expand_struct(item, has_check),
        Item::Enum(item) => types::expand_enum(item, has_check),
        other => Err(Error::new_spanned(other, "only structs and enums can be assets")),
    }
    .unwrap_or_else(Error::into_compile_error)
    .into()
}
