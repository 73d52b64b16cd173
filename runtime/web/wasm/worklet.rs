//! The audio worklet's exports. A bank has the number of the page's request for it, which is answered once it has loaded.

use std::{cell::RefCell, collections::BTreeMap};

use audiograph_runtime::{
    Engine, Error, Options, Speakers, Workers,
    tools::{BankAssembly, PageOrder, RelayedBank, StreamRelay},
};
use serde_json::Value;

use crate::{INPUT, OUTPUT, mixer::Mixer, reports};

#[derive(Default)]
struct Worklet {
    options: Options,
    /// Nothing until the main bank has come.
    running: Option<(Mixer, StreamRelay)>,
    assemblies: BTreeMap<u32, BankAssembly>,
    /// The banks that the worker has open.
    open: Vec<u32>,
    reports: Vec<Value>,
    order: Option<PageOrder>,
}

thread_local! {
    static WORKLET: RefCell<Worklet> = RefCell::default();
}

/// The input is the layout, or nothing for the project's.
#[unsafe(no_mangle)]
extern "C" fn configure(seed: u64, output_rate: u32) {
    let mut options = Options::default().seed(seed).output_rate(output_rate).workers(Workers::new(0));
    options.speakers = INPUT.with_borrow(|input| postcard::from_bytes::<Speakers>(input).ok());
    WORKLET.with_borrow_mut(|worklet| worklet.options = options);
}

/// Takes a bank's outline, then its pieces, and then nothing. False once the request has been answered.
#[unsafe(no_mangle)]
extern "C" fn assemble(bank: u32) -> bool {
    WORKLET.with_borrow_mut(|worklet| {
        let loaded = INPUT.with_borrow(|input| worklet.assemble(bank, input)).transpose();
        let Some(name) = loaded else { return true };
        worklet.open.push(bank);
        worklet.reports.push(reports::answer(bank, name));
        false
    })
}

/// Forgets a bank that the worker found to be damaged.
#[unsafe(no_mangle)]
extern "C" fn abandon(bank: u32) {
    WORKLET.with_borrow_mut(|worklet| worklet.assemblies.remove(&bank));
}

/// A bank that the worker can close, since nothing streams from it, or 0.
#[unsafe(no_mangle)]
extern "C" fn take_spent_bank() -> u32 {
    WORKLET.with_borrow_mut(|Worklet { open, running, .. }| {
        let is_needed = |bank| running.as_ref().is_some_and(|(_, relay)| relay.needs(bank));
        open.iter().position(|&bank| !is_needed(bank)).map_or(0, |at| open.swap_remove(at))
    })
}

/// The input is a batch of calls.
#[unsafe(no_mangle)]
extern "C" fn apply(now: f64) {
    WORKLET.with_borrow_mut(|Worklet { running, reports, .. }| {
        if let Some((mixer, _)) = running {
            mixer.set_time(now);
            INPUT.with_borrow(|batch| mixer.apply(batch, reports));
        }
    });
}

/// The samples, one channel after another. Null before the main bank has loaded.
#[unsafe(no_mangle)]
extern "C" fn render(frames: usize, now: f64) -> *const f32 {
    WORKLET.with_borrow_mut(|worklet| {
        let Some((mixer, _)) = &mut worklet.running else { return std::ptr::null() };
        mixer.set_time(now);
        mixer.render(frames).as_ptr()
    })
}

/// Whether there are any. If so, the output is a JSON list of them.
#[unsafe(no_mangle)]
extern "C" fn take_reports() -> bool {
    WORKLET.with_borrow_mut(|Worklet { running, reports, .. }| {
        if let Some((mixer, _)) = running {
            mixer.poll(reports);
        }
        let has_any = !reports.is_empty();
        if has_any {
            OUTPUT.set(Value::Array(std::mem::take(reports)).to_string().into_bytes());
        }
        has_any
    })
}

/// The four numbers of the next page that a stream wants, or null.
#[unsafe(no_mangle)]
extern "C" fn take_order() -> *const PageOrder {
    WORKLET.with_borrow_mut(|worklet| {
        worklet.order = worklet.running.as_mut().and_then(|(_, relay)| relay.take());
        worklet.order.as_ref().map_or(std::ptr::null(), std::ptr::from_ref)
    })
}

/// The input is the page for the oldest order.
#[unsafe(no_mangle)]
extern "C" fn answer_order() {
    WORKLET.with_borrow_mut(|worklet| {
        if let Some((_, relay)) = &mut worklet.running {
            INPUT.with_borrow(|page| relay.answer(page));
        }
    });
}

#[unsafe(no_mangle)]
extern "C" fn awaited_orders() -> usize {
    WORKLET.with_borrow(|worklet| worklet.running.as_ref().map_or(0, |(_, relay)| relay.awaited()))
}

impl Worklet {
    /// The bank's name, once it has loaded.
    fn assemble(&mut self, bank: u32, bytes: &[u8]) -> Result<Option<Value>, Error> {
        let assembly = match self.assemblies.remove(&bank) {
            None => BankAssembly::new(bytes, "a bank".into())?,
            Some(assembly) if bytes.is_empty() => return self.load(bank, &assembly.finish()?).map(Some),
            Some(mut assembly) => assembly.add(bytes).map(|()| assembly)?,
        };
        self.assemblies.insert(bank, assembly);
        Ok(None)
    }

    fn load(&mut self, number: u32, relayed: &RelayedBank) -> Result<Value, Error> {
        let bank = relayed.bank();
        let name = bank.name().into();
        let (mixer, relay) = match &mut self.running {
            Some(running) => running.0.engine.load(bank).map(|()| running)?,
            None => {
                let (mut engine, renderer) = Engine::new(bank, self.options.clone())?;
                let relay = StreamRelay::new(engine.take_jobs());
                self.running.insert((Mixer::new(engine, renderer), relay))
            }
        };
        relayed.relay_streams(number, relay);
        self.reports.push(reports::catalogue(&mixer.engine));
        Ok(name)
    }
}
