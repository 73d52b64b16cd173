//! What the banks hold.

use std::{ffi::c_char, mem::MaybeUninit};

use audiograph_runtime::{Engine, EventId, Name, ParameterId};

use crate::{
    call::{AgText, Growing, answer, answer_growing, bad, fill},
    engine::{AgEngine, with_engine},
    names::{AgId, Names},
    result::{AgResult, Failure, Outcome},
    text::Lender,
};

/// What `ag_list` can list. Later versions may add kinds.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum AgList {
    /// Every bank that is loaded or has events.
    AgListBanks = 1,
    /// In the order of loading.
    AgListLoadedBanks,
    /// Those that can be posted now.
    AgListEvents,
    /// Those that a game can set.
    AgListParameters,
    AgListBuses,
    AgListLocales,
    /// The keys of those that can be spoken in the current locale.
    AgListLines,
    /// Of the bank `of`, loaded or not.
    AgListEventsOfBank,
    /// Those that the event `of` reads, and a game can set.
    AgListParametersOfEvent,
    /// The names of the properties of the event `of`.
    AgListPropertiesOfEvent,
    /// Of the parameter `of`, in the designer's order. A number has none.
    AgListLabelsOfParameter,
}

/// What `AgEventInfo` does not say.
#[repr(C)]
pub struct AgEventTraits {
    /// Set it to `sizeof(AgEventTraits)`.
    pub size: usize,
    /// Where it is mixed.
    pub bus: *const c_char,
    /// Whether it has an attenuation, and so wants an emitter or a position.
    pub is_positional: bool,
    /// Whether it can last until it is stopped.
    pub loops: bool,
}

/// A parameter that a game can set. For labels, the values are positions among them.
#[repr(C)]
pub struct AgParameterInfo {
    /// Set it to `sizeof(AgParameterInfo)`.
    pub size: usize,
    /// 0 for a number.
    pub label_count: usize,
    pub min: f32,
    pub max: f32,
    /// The value until it is set.
    pub initial: f32,
}

// SAFETY: it begins with its size, and zeros are a value of each field.
unsafe impl Growing for AgEventTraits {}
// SAFETY: the same.
unsafe impl Growing for AgParameterInfo {}

fn list(engine: &Engine, names: &Names, what: u32, of: AgId) -> Outcome<Vec<Name>> {
    use AgList::*;
    let kinds = [
        AgListBanks,
        AgListLoadedBanks,
        AgListEvents,
        AgListParameters,
        AgListBuses,
        AgListLocales,
        AgListLines,
        AgListEventsOfBank,
        AgListParametersOfEvent,
        AgListPropertiesOfEvent,
        AgListLabelsOfParameter,
    ];
    Ok(match kinds.into_iter().find(|kind| *kind as u32 == what).ok_or_else(|| bad("what"))? {
        AgListBanks => engine.bank_infos().into_iter().map(|bank| bank.name).collect(),
        AgListLoadedBanks => engine.banks(),
        AgListEvents => engine.events(),
        AgListParameters => engine.parameters().into_iter().map(|parameter| parameter.name).collect(),
        AgListBuses => engine.buses().into_iter().map(|bus| bus.name).collect(),
        AgListLocales => engine.locales(),
        AgListLines => engine.lines(),
        AgListEventsOfBank => {
            let bank = engine.bank_infos().into_iter().find(|bank| EventId::new(&bank.name).0 == of);
            bank.ok_or_else(|| unknown(format!("there is no bank {}", names.key(EventId, of))))?.events
        }
        AgListParametersOfEvent => engine.event_info(names.key(EventId, of))?.parameters,
        AgListPropertiesOfEvent => engine.event_info(names.key(EventId, of))?.properties.into_keys().collect(),
        AgListLabelsOfParameter => engine.parameter_info(names.key(ParameterId, of))?.labels,
    })
}

fn unknown(message: String) -> Failure {
    Failure::new(AgResult::AgUnknownName, message)
}

/// Lists names, in order of name unless `what`, an `AgList`, says otherwise. `count` gets how many there are, and `items`
/// as many as fit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ag_list(
    engine: Option<&AgEngine>,
    what: u32,
    of: AgId,
    items: *mut *const c_char,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> AgResult {
    with_engine(engine, |engine, names| {
        let mut lender = Lender::new();
        let texts = list(engine, names, what, of)?.into_iter().map(|name| lender.text(name));
        // SAFETY: the host promises that the capacity is true.
        answer(count, || unsafe { fill(items, capacity, texts) })
    })
}

/// The name that an id of any kind is the hash of. It knows what has been loaded, and the events of every bank.
#[unsafe(no_mangle)]
pub extern "C" fn ag_name_of(
    engine: Option<&AgEngine>,
    id: AgId,
    out: Option<&mut MaybeUninit<*const c_char>>,
) -> AgResult {
    with_engine(engine, |engine, _| {
        let name = engine.name_of(id).ok_or_else(|| unknown(format!("no name has the id {id:#018x}")))?;
        answer(out, || Ok(Lender::new().text(name)))
    })
}

/// An event's bus, and how it is to be posted.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ag_event_traits(engine: Option<&AgEngine>, event: AgId, out: *mut AgEventTraits) -> AgResult {
    with_engine(engine, |engine, names| {
        let info = engine.event_info(names.key(EventId, event))?;
        let (is_positional, loops) = (info.is_positional, info.loops);
        let traits = || Ok(AgEventTraits { size: 0, bus: Lender::new().text(info.bus), is_positional, loops });
        // SAFETY: the host promises that the size is true.
        unsafe { answer_growing(out, traits) }
    })
}

/// What an event's designer has written for the game under a name.
#[unsafe(no_mangle)]
pub extern "C" fn ag_event_property(
    engine: Option<&AgEngine>,
    event: AgId,
    name: AgText,
    out: Option<&mut MaybeUninit<*const c_char>>,
) -> AgResult {
    with_engine(engine, |engine, names| {
        let (event, name) = (names.key(EventId, event), name.get("name")?);
        let text = engine.event_info(event)?.properties.remove(name);
        let text = text.ok_or_else(|| unknown(format!("event {event} has no property {name:?}")))?;
        answer(out, || Ok(Lender::new().text(text)))
    })
}

/// A parameter's range and default.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ag_parameter_info(
    engine: Option<&AgEngine>,
    parameter: AgId,
    out: *mut AgParameterInfo,
) -> AgResult {
    with_engine(engine, |engine, names| {
        let it = engine.parameter_info(names.key(ParameterId, parameter))?;
        let info =
            AgParameterInfo { size: 0, label_count: it.labels.len(), min: it.min, max: it.max, initial: it.default };
        // SAFETY: the host promises that the size is true.
        unsafe { answer_growing(out, || Ok(info)) }
    })
}
