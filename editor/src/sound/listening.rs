//! Changes to a build that are only for listening. They reach the mixer as edits do, and never the files.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use audiograph_schema::describe::Path;
use audiograph_schema::limits::SILENCE_DB;
use audiograph_schema::telemetry::Frame;
use audiograph_schema::{AssetKey, Bus, Content, Event, Kind, MASTER, Name, Node, Range, check};

use super::metronome;
use super::pass::Pass;
use crate::arrangement::{Arrangement, TrackId, ratio, tree};

/// One track of the arrangement at `root`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TrackKey {
    pub event: Name,
    pub root: Path,
    pub track: TrackId,
}

/// The tracks whose **M** or **S** is lit.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TrackSwitches {
    pub mutes: BTreeSet<TrackKey>,
    pub solos: BTreeSet<TrackKey>,
}

#[derive(Clone, Default, PartialEq)]
pub struct Listening {
    pub muted_buses: BTreeSet<Name>,
    pub tracks: TrackSwitches,
    /// The event whose music has a click on each beat.
    pub metronome: Option<Name>,
    pub passes: BTreeMap<Name, Pass>,
}

/// For each event that has been changed, by the name that it plays under, what it stands for.
#[derive(Default)]
pub struct Originals(BTreeMap<Name, Original>);

struct Original {
    event: Name,
    /// The number that each node which makes sound has in the event as it was built.
    numbers: BTreeMap<u32, u32>,
}

impl TrackSwitches {
    /// A solo silences the other tracks of its own arrangement.
    pub fn silenced(&self, arrangement: &Arrangement) -> Vec<TrackId> {
        let is_in = |keys: &BTreeSet<TrackKey>, id| keys.iter().any(|it| it.track == id && it.root == arrangement.root);
        let has_solo = arrangement.tracks().any(|id| is_in(&self.solos, id));
        arrangement.tracks().filter(|&id| is_in(&self.mutes, id) || has_solo && !is_in(&self.solos, id)).collect()
    }

    fn keys(&self) -> impl Iterator<Item = &TrackKey> {
        self.mutes.iter().chain(&self.solos)
    }

    fn silence(&self, event: &Name, play: &mut Node, content: &Content) {
        for root in BTreeSet::from_iter(self.keys().filter(|key| key.event == *event).map(|key| &key.root)) {
            let Some(mut arrangement) = Arrangement::of(play, root, 0.0, content) else { continue };
            for id in self.silenced(&arrangement) {
                let Some(track) = arrangement.track_mut(id) else { continue };
                track.volume_db = Range::fixed(SILENCE_DB.into());
                // A send from before the fader would still be heard.
                let sends =
                    track.regions.iter_mut().flat_map(|it| it.sends.values_mut()).chain(track.sends.values_mut());
                sends.for_each(|send| send.0.db = SILENCE_DB);
            }
            arrangement.write_into(play, content);
        }
    }
}

impl Listening {
    pub fn apply(&self, content: &mut Content) -> Originals {
        for name in &self.muted_buses {
            let buses = &mut content.assets.buses;
            if let Some(bus) = buses.get(name).cloned().or((name.as_str() == MASTER).then(Arc::default)) {
                buses.insert(name.clone(), Arc::new(Bus { mute: true, ..Bus::clone(&bus) }));
            }
        }
        let switched = self.tracks.keys().map(|key| &key.event);
        let mut originals = Originals::default();
        for name in BTreeSet::from_iter(switched.chain(&self.metronome).chain(self.passes.keys())) {
            let Some(event) = content.assets.events.get(name).cloned() else { continue };
            let Some(built) = &event.play else { continue };
            let mut play = built.clone();
            self.tracks.silence(name, &mut play, content);
            if self.metronome.as_ref() == Some(name) {
                metronome::add(&mut play, ratio(event.pitch_st.into()), content);
            }
            let passed = self.passes.get(name).map(|pass| (pass.name(name), pass.of(play.clone())));
            for (alias, play) in [(name.clone(), play)].into_iter().chain(passed) {
                let numbers = sources(&play).into_iter().zip(sources(built)).collect();
                let heard = Event { play: Some(play), ..Event::clone(&event) };
                // An event that is at one of its limits has no room for more.
                if check::asset(&AssetKey::new(Kind::Event, alias.clone()), &heard, content).is_empty() {
                    content.assets.events.insert(alias.clone(), Arc::new(heard));
                    originals.0.insert(alias, Original { event: name.clone(), numbers });
                }
            }
        }
        originals
    }
}

/// The numbers of the nodes that make sound, apart from a metronome's.
fn sources(play: &Node) -> Vec<u32> {
    let nodes = (0..).zip(tree::numbered(play));
    nodes.filter(|(_, node)| tree::is_source(node) && !metronome::is_click(node)).map(|(number, _)| number).collect()
}

impl Originals {
    /// Makes a report speak of the events as they were built.
    pub fn restore(&self, frame: &mut Frame) {
        for instance in &mut frame.instances {
            let Some(original) = self.0.get(&instance.event) else { continue };
            instance.event = original.event.clone();
            instance.clips.retain_mut(|clip| original.numbers.get(&clip.node).map(|it| clip.node = *it).is_some());
        }
        for music in &mut frame.music {
            self.0.get(&music.event).inspect(|original| music.event = original.event.clone());
        }
    }
}
