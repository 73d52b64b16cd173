//! From the mixer to bytes.

use std::{
    collections::HashMap,
    ops::Range,
    sync::{Arc, Mutex, mpsc},
    thread,
    time::{Duration, Instant},
};

use audiograph_schema::{
    BusId, Kind, Name,
    command::{Command, Instance},
    journal::Keyframe,
    state::{EmitterState, EventState, InstanceState, State, Value},
};

use super::fingerprint_of;
use crate::{
    Engine,
    boundary::{Asker, Parcel},
    control::hub::{Hub, Locked},
    linked::Names,
    render::capture::{Capture, Extent, SavedValue},
};

/// A state that the renderer has been asked for. Any thread can wait for it.
#[must_use]
pub struct Saving {
    hub: Arc<Hub>,
    capture: Mutex<mpsc::Receiver<Box<Capture>>>,
    #[cfg(feature = "device")]
    output: crate::output::Waker,
    /// What only the game's side knows.
    user_data: HashMap<Instance, u64>,
    areas: Vec<(u16, u32)>,
    bytes: Option<Vec<u8>>,
}

impl Engine {
    /// Commits, and asks for the audio's state as those calls leave it, for [`restore_state`](Self::restore_state).
    ///
    /// ```
    /// # use audiograph_runtime::{Bank, Engine, Options};
    /// # std::env::set_current_dir("examples").unwrap();
    /// # let (mut engine, mut renderer) = Engine::new(Bank::open("banks/main.bank")?, Options::offline(1))?;
    /// let hit = engine.post("sfx/hit")?;
    /// let mut saving = engine.save_state();
    /// # renderer.render(&mut []);
    /// let bytes = saving.wait(std::time::Duration::from_secs(1)).ok_or("nothing is rendering")?.to_vec();
    ///
    /// let restored = engine.restore_state(&bytes)?;
    /// assert!(engine.is_playing(restored.instance(hit)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn save_state(&mut self) -> Saving {
        self.hand_over(true);
        let (mut locked, (send, capture)) = (self.hub.lock(), mpsc::channel());
        self.hub.ask_for_state(&mut locked, Asker::Game(send));
        Saving {
            hub: self.hub.clone(),
            capture: capture.into(),
            #[cfg(feature = "device")]
            output: self.output.waker(),
            user_data: locked
                .history
                .posts()
                .iter()
                .filter(|it| it.user_data != 0)
                .map(|it| (it.instance, it.user_data))
                .collect(),
            areas: self.surroundings.areas.out().map(|(slot, generation)| (slot as u16, generation)).collect(),
            bytes: None,
        }
    }
}

impl Saving {
    /// The state, once the renderer has begun its next block; `None` until then. It never waits.
    pub fn try_bytes(&mut self) -> Option<&[u8]> {
        if self.bytes.is_none() {
            #[cfg(feature = "device")]
            self.output.wake();
            drop(self.hub.pumped());
            let mut state = self.hub.state(&*self.capture.get_mut().ok()?.try_recv().ok()?);
            state.areas = self.areas.clone();
            state
                .instances
                .iter_mut()
                .for_each(|it| it.user_data = self.user_data.get(&it.handle).copied().unwrap_or(0));
            self.bytes = Some(state.to_bytes());
        }
        self.bytes.as_deref()
    }

    /// The state, waiting at most `patience` for the renderer to begin its next block. A thread that calls the renderer
    /// itself must render before it waits.
    pub fn wait(&mut self, patience: Duration) -> Option<&[u8]> {
        let began = self.try_bytes().is_none().then(Instant::now);
        while began.is_some_and(|began| began.elapsed() < patience) && self.try_bytes().is_none() {
            thread::sleep(Duration::from_millis(1));
        }
        self.bytes.as_deref()
    }
}

impl Hub {
    pub(in crate::control) fn ask_for_state(&self, locked: &mut Locked, asker: Asker) {
        let (directory, counters) = (&locked.directory, self.shared.counters());
        let room = Capture::with_room(&Extent {
            project: &self.project,
            mix: &directory.mix,
            events: directory.names.count(Kind::Event),
            cells: directory.events.values().map(|(_, program)| program.tree.memory as usize).sum(),
            // A replay draws no handles from the pools.
            emitters: if self.options.offline {
                self.project.emitters as usize
            } else {
                locked.emitter_slots.out().count()
            },
            instances: locked.instance_slots.out().count().max(counters.instances as usize),
            clips: (counters.voices + counters.virtual_voices) as usize,
        });
        locked.end.send(Parcel::Save(Box::new(room), asker));
    }

    pub fn keyframe(&self, capture: &Capture) -> Keyframe {
        let names = self.lock().directory.names.clone();
        let solo = |&bus: &u32| Command::Solo { bus: BusId::new(&names.name(Kind::Bus, bus)), solo: true };
        let commands = capture.setup.iter().copied().chain(capture.solos.iter().map(solo)).collect();
        Keyframe { state: self.state(capture).to_bytes(), commands }
    }

    /// Without what only the game knows: its user data, and its handles of areas.
    fn state(&self, capture: &Capture) -> State {
        let names = self.lock().directory.names.clone();
        let (names, sample_rate) = (&names, self.project.sample_rate);
        let seconds = |frames: f64| frames / f64::from(sample_rate);
        let values = |range: Range<usize>| -> Vec<_> {
            let named = |it: &SavedValue| Value {
                parameter: names.name(Kind::Parameter, it.parameter),
                value: it.value,
                now: it.now,
            };
            capture.values[range].iter().map(named).collect()
        };
        let events = capture.events.iter().map(|it| EventState {
            name: names.name(Kind::Event, it.index),
            posts: it.posts,
            since_start_s: it.since_start.map(|frames| seconds(frames as f64)),
            fingerprint: it.program.as_ref().map_or(0, |program| fingerprint_of(program, sample_rate)),
            memory: capture.memory[it.memory.clone()].to_vec(),
        });
        let instances = capture.instances.iter().map(|it| InstanceState {
            event: names.name(Kind::Event, it.event),
            values: values(it.values.clone()),
            bed_of: it.bed_of.map(|crowd| names.name(Kind::Crowd, crowd)),
            ambience_of: it.ambience_of.map(|zone| names.name(Kind::Zone, zone)),
            detail: capture.details.get(&it.detail).to_vec(),
            ..it.state.clone()
        });
        let emitters = capture.emitters.iter();
        State {
            seed: capture.seed,
            age_s: seconds(capture.age as f64),
            emitters: emitters
                .map(|(handle, own)| EmitterState { handle: *handle, values: values(own.clone()) })
                .collect(),
            space: capture.space.clone(),
            areas: Vec::new(),
            values: values(0..capture.globals),
            events: events.collect(),
            instances: instances.collect(),
            snapshots: named(&capture.snapshots, Kind::Snapshot, names),
            ducks: named(&capture.ducks, Kind::Duck, names),
            windows: named(&capture.windows, Kind::Bus, names),
            zones: named(&capture.zones, Kind::Zone, names),
            spoken: capture.spoken.iter().map(|&(line, frames)| (line, seconds(frames as f64))).collect(),
            detail: postcard::to_allocvec(&capture.common).unwrap_or_default(),
        }
    }
}

fn named<T: Copy>(list: &[(u32, T)], kind: Kind, names: &Names) -> Vec<(Name, T)> {
    list.iter().map(|&(index, item)| (names.name(kind, index), item)).collect()
}
