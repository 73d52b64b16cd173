//! Making an engine, and taking turns at it.

use std::{
    cell::Cell,
    mem::MaybeUninit,
    sync::{
        Mutex, PoisonError,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

use audiograph_runtime::{Axis, Coordinates, Engine, Options, Renderer, Speakers};

use crate::{
    banks::AgBank,
    call::{array, bad, call, create, free, given},
    effects::AgEffect,
    names::Names,
    output::Capture,
    renderer::AgRenderer,
    result::{AgResult, Failure, Outcome},
    text::{FRAME, Frame},
    tools::Recording,
};

/// The game's side of the mixer.
pub struct AgEngine(Mutex<Game>);

/// Its fields are dropped in order, so the journal is finished while the engine still runs.
pub(crate) struct Game {
    pub journal: Option<Recording>,
    #[cfg(feature = "live")]
    pub link: Option<audiograph_runtime::live::Server>,
    pub engine: Engine,
    /// Until the output takes it, unless the host did.
    #[cfg_attr(not(feature = "device"), expect(dead_code))]
    pub renderer: Option<Renderer>,
    #[cfg_attr(not(feature = "device"), expect(dead_code))]
    pub capture: Capture,
    frame: Frame,
}

/// What the mix is made for.
#[repr(C)]
pub enum AgSpeakers {
    /// Whatever the project says.
    AgSpeakersDefault,
    AgSpeakersMono,
    AgSpeakersStereo,
    /// Headphones, with direction from an HRTF.
    AgSpeakersBinaural,
    AgSpeakersQuad,
    AgSpeakersSurround51,
    AgSpeakersSurround71,
}

/// A direction along one of the game's axes.
#[repr(C)]
pub enum AgAxis {
    /// +X for right, +Y for up, and -Z for forward.
    AgAxisDefault,
    AgAxisPlusX,
    AgAxisMinusX,
    AgAxisPlusY,
    AgAxisMinusY,
    AgAxisPlusZ,
    AgAxisMinusZ,
}

/// What the game decides when it starts.
#[repr(C)]
pub struct AgOptions {
    /// Seeds every random choice. 0 draws a fresh seed.
    pub seed: u64,
    /// Makes the renderer wait for streams, so that they never starve. Not for a real device.
    pub offline: bool,
    /// An `AgSpeakers`.
    pub speakers: u32,
    /// The length of one of the game's units. 0 means 1.
    pub metres_per_unit: f32,
    /// An `AgAxis`.
    pub right: u32,
    /// An `AgAxis`.
    pub up: u32,
    /// An `AgAxis`.
    pub forward: u32,
    /// The game's own effects. Null if there are none.
    pub effects: *const AgEffect,
    pub effect_count: usize,
}

pub(crate) fn speakers(code: u32) -> Outcome<Option<Speakers>> {
    use Speakers::*;
    let layouts = [None, Some(Mono), Some(Stereo), Some(Binaural), Some(Quad), Some(Surround51), Some(Surround71)];
    layouts.get(code as usize).copied().ok_or_else(|| bad("speakers"))
}

impl AgOptions {
    fn read(&self) -> Outcome<Options> {
        use Axis::*;
        let axis = |code: u32, usual| [usual, X, NegX, Y, NegY, Z, NegZ].get(code as usize).copied();
        let unit = if self.metres_per_unit == 0.0 { 1.0 } else { self.metres_per_unit };
        let coordinates = || Coordinates::new(unit, axis(self.right, X)?, axis(self.up, Y)?, axis(self.forward, NegZ)?);
        let mut options = Options::default();
        options.seed = (self.seed != 0).then_some(self.seed);
        options.offline = self.offline;
        options.speakers = speakers(self.speakers)?;
        options.coordinates = coordinates().ok_or_else(|| {
            Failure::new(AgResult::AgBadArgument, "the three axes must differ, and a unit must be 1e-6 to 1e6 m")
        })?;
        // SAFETY: only the host makes an `AgOptions`, and it promises that the count is true.
        for effect in unsafe { array(self.effects, self.effect_count, "effects") }? {
            effect.register(&mut options.effects)?;
        }
        Ok(options)
    }
}

/// How many have been made.
static ENGINES: AtomicU64 = AtomicU64::new(0);

thread_local! {
    static IS_INSIDE: Cell<bool> = const { Cell::new(false) };
}

/// Runs the body of a call on an engine, once other threads' calls are over.
pub(crate) fn with_game(engine: Option<&AgEngine>, body: impl FnOnce(&mut Game, &Names) -> Outcome) -> AgResult {
    // A callback that waited for its own engine would wait for ever.
    if IS_INSIDE.replace(true) {
        return Failure::new(AgResult::AgWrongState, "a callback must not call an engine").report();
    }
    let result = call(|| {
        let mut game = given(engine, "engine")?.0.lock().unwrap_or_else(PoisonError::into_inner);
        FRAME.set(Some(game.frame));
        Names::with(|names| body(&mut game, names))
    });
    FRAME.set(None);
    IS_INSIDE.set(false);
    result
}

pub(crate) fn with_engine(engine: Option<&AgEngine>, body: impl FnOnce(&mut Engine, &Names) -> Outcome) -> AgResult {
    with_game(engine, |game, names| body(&mut game.engine, names))
}

/// Makes an engine from the main bank, which may be freed afterwards. `options` may be null.
///
/// A host with its own audio callback takes the renderer. Otherwise leave `renderer` null, and call `ag_output_start`.
#[unsafe(no_mangle)]
pub extern "C" fn ag_engine_create(
    main_bank: Option<&AgBank>,
    options: Option<&AgOptions>,
    out: Option<&mut MaybeUninit<*mut AgEngine>>,
    renderer: Option<&mut MaybeUninit<*mut AgRenderer>>,
) -> AgResult {
    create_engine(main_bank, options, |_| Ok(()), out, renderer)
}

/// `adjust` adds what `AgOptions` has no fields for.
pub(crate) fn create_engine(
    main_bank: Option<&AgBank>,
    options: Option<&AgOptions>,
    adjust: impl FnOnce(&mut Options) -> Outcome,
    out: Option<&mut MaybeUninit<*mut AgEngine>>,
    renderer: Option<&mut MaybeUninit<*mut AgRenderer>>,
) -> AgResult {
    let for_host = renderer.map(|renderer| renderer.write(std::ptr::null_mut()));
    call(|| {
        create(out, || {
            let mut options = options.map_or_else(|| Ok(Options::default()), AgOptions::read)?;
            adjust(&mut options)?;
            let (engine, renderer) = Engine::new(given(main_bank, "main_bank")?.0.clone(), options)?;
            let renderer = match for_host {
                Some(out) => {
                    *out = Box::into_raw(Box::new(AgRenderer::new(renderer)));
                    None
                }
                None => Some(renderer),
            };
            Ok(AgEngine(Mutex::new(Game {
                journal: None,
                #[cfg(feature = "live")]
                link: None,
                engine,
                renderer,
                capture: Capture::default(),
                frame: Frame { engine: ENGINES.fetch_add(1, Relaxed), commits: 0 },
            })))
        })
    })
}

/// Stops an engine's output, link and journal, and frees it. It may be null. Its renderer and inputs stay safe to use.
///
/// It waits for the engine's threads to end. Those that read streams end with the renderer, if the host has that.
#[unsafe(no_mangle)]
pub extern "C" fn ag_engine_free(engine: Option<Box<AgEngine>>) {
    free(engine);
}

/// Hands over the calls made since the last commit, to apply together. Call it once a frame.
#[unsafe(no_mangle)]
pub extern "C" fn ag_commit(engine: Option<&AgEngine>) -> AgResult {
    with_game(engine, |game, _| {
        game.engine.commit();
        game.frame.commits += 1;
        Ok(())
    })
}
