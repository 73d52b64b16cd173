//! The worker's exports. Those that return a `bool` leave their result as the output, or else the error's text.

use std::cell::RefCell;

use audiograph_runtime::{
    BankError,
    tools::{BankSource, PageOrder},
};

use crate::{INPUT, OUTPUT};

thread_local! {
    static SOURCE: RefCell<Option<BankSource>> = const { RefCell::new(None) };
}

/// Opens the input's first `length` bytes, and gives the outline. The rest of the input names the bank in errors.
#[unsafe(no_mangle)]
extern "C" fn open_bank(length: usize) -> bool {
    let mut bytes = INPUT.take();
    let origin = String::from_utf8_lossy(&bytes.split_off(length)).into_owned();
    give(BankSource::open(bytes, origin).map(|source| {
        let outline = source.outline().to_vec();
        SOURCE.set(Some(source));
        outline
    }))
}

/// The channels of the project's own layout.
#[unsafe(no_mangle)]
extern "C" fn bank_channels() -> usize {
    SOURCE.with_borrow(|source| source.as_ref().map_or(0, |source| source.speakers().channels()))
}

#[unsafe(no_mangle)]
extern "C" fn next_piece() -> bool {
    SOURCE.with_borrow_mut(|source| source.as_mut().is_some_and(|source| give(source.next_piece())))
}

#[unsafe(no_mangle)]
extern "C" fn decode_page(bank: u32, media: u32, stream: u32, page: u32) -> bool {
    let order = PageOrder { bank, media, stream, page };
    SOURCE.with_borrow_mut(|source| source.as_mut().is_some_and(|source| give(source.page(order))))
}

fn give(result: Result<Vec<u8>, BankError>) -> bool {
    let is_ok = result.is_ok();
    OUTPUT.set(result.unwrap_or_else(|error| error.to_string().into_bytes()));
    is_ok
}
