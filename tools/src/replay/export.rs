//! Turns a journal's calls into a scene.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt::Write,
};

use audiograph_dsp::BLOCK;
use audiograph_schema::{
    Content, EventId, Kind, LabelId, Name, Node, Parameter, Ref,
    bank::MAIN,
    command::{Command, Emitter, Instance, ParameterValue, Place, PostCommand, Scope, Shape, SpaceCommand, Target},
    describe::Describe,
    journal::{Change, Entry, Note},
};

use super::Recording;
use crate::scene::format::*;

impl Recording {
    /// The text of a scene that makes the same calls, and a word on each kind of thing that a scene cannot hold.
    pub fn to_scene(&self) -> (String, BTreeSet<&'static str>) {
        let mut script = Script { first_frame: self.first_frame(), ..Script::default() };
        for entry in self.entries() {
            match entry {
                Entry::Batch(block, commands) => {
                    commands.into_iter().for_each(|command| _ = script.command(block, command))
                }
                Entry::Note(block, Note::Change(change)) => script.change(block, &change),
                Entry::Note(_, Note::Restore(_)) => drop(script.left_out.insert("restored states")),
                Entry::Note(_, Note::Start(start)) if start.is_mid_game => {
                    _ = script.left_out.insert("beginning in mid-game")
                }
                Entry::Starved(..) => drop(script.left_out.insert("stream starvation")),
                Entry::Input(..) => drop(script.left_out.insert("`Input` samples")),
                _ => {}
            }
        }
        let (rate, start) = (f64::from(self.sample_rate()), &self.0.start);
        let frames = self.0.frames.unwrap_or(self.frames());
        let mut text = format!("(\n    duration_s: {},\n    seed: {},\n", frames as f64 / rate, start.seed);
        let _ = writeln!(text, "    speakers: {},\n    banks: {},", start.speakers.to_value(), script.banks.to_value());
        text += "    steps: [\n";
        script.steps.sort_by_key(|step| step.0);
        for (frame, call) in script.steps.into_iter().filter(|step| step.0 <= frames) {
            // A frame lasts over five microseconds, so six places always round back to it.
            let _ = writeln!(text, "        {},", Timed((frame as f64 / rate * 1e6).round() / 1e6, call).to_value());
        }
        (text + "    ],\n)\n", script.left_out)
    }
}

#[derive(Default)]
struct Script {
    first_frame: u64,
    /// Each call, with its frame from the beginning.
    steps: Vec<(u64, Call)>,
    banks: Vec<Name>,
    /// The name behind each hash. All kinds of id hash alike.
    names: BTreeMap<u64, Name>,
    emitters: BTreeMap<Emitter, Name>,
    emitter_count: usize,
    /// The step that posted each instance.
    posts: BTreeMap<Instance, usize>,
    /// The values that wait for the next post.
    values: Vec<(Name, ParameterValue)>,
    left_out: BTreeSet<&'static str>,
}

impl Script {
    fn frame(&self, block: u64) -> u64 {
        (block * BLOCK as u64).saturating_sub(self.first_frame)
    }

    fn name(&self, hash: u64) -> Option<Name> {
        self.names.get(&hash).cloned()
    }

    fn change(&mut self, block: u64, change: &Change) {
        let assets = &change.patch.content.assets;
        self.names.extend(names_in(&change.patch.content).into_iter().map(|name| (EventId::new(&name).0, name)));
        match (&change.loaded, &change.unloaded) {
            // A journal that began under a running device has one change for all the banks loaded by then.
            (Some(bank), _) if **bank == *MAIN => {
                let is_here = |events: &Vec<Name>| events.iter().any(|event| assets.events.contains_key(event));
                self.banks
                    .extend(change.homes.iter().flatten().filter(|home| is_here(home.1)).map(|home| home.0.clone()));
            }
            (Some(bank), _) if self.steps.is_empty() => self.banks.push(bank.clone()),
            (Some(bank), _) => self.steps.push((self.frame(block), Call::Load(bank.clone()))),
            (_, Some(bank)) => self.steps.push((self.frame(block), Call::Unload(bank.clone()))),
            (None, None) => drop(self.left_out.insert("live edits")),
        }
    }

    /// A command that names something unknown did nothing, and gives no step.
    fn command(&mut self, block: u64, command: Command) -> Option<()> {
        let mut frame = self.frame(block);
        let call = match command {
            Command::Post(post) => {
                frame = frame.max(post.frame.saturating_sub(self.first_frame));
                self.post(&post)?
            }
            Command::Stop { target, fade_ms } => Call::Stop(TargetCall { fade_ms, ..self.target(target, &mut frame)? }),
            Command::Pause { target, paused: true } => Call::Pause(self.target(target, &mut frame)?),
            Command::Pause { target, paused: false } => Call::Resume(self.target(target, &mut frame)?),
            Command::Seek { instance, seconds } => {
                Call::Seek(SeekCall { id: self.id(instance, &mut frame)?, to_s: seconds })
            }
            Command::SeekMusic { instance, position } => Call::RestoreMusic(MusicCall {
                id: self.id(instance, &mut frame)?,
                section: self.name(position.section.0)?,
                segment: position.segment,
                beat: position.beat,
            }),
            Command::SetVolume { instance, volume_db } => Call::Adjust(AdjustCall {
                id: self.id(instance, &mut frame)?,
                volume_db: Some(volume_db),
                pitch_st: None,
                at: None,
            }),
            Command::SetPitch { instance, pitch_st } => Call::Adjust(AdjustCall {
                id: self.id(instance, &mut frame)?,
                volume_db: None,
                pitch_st: Some(pitch_st),
                at: None,
            }),
            Command::Move { instance, position } => Call::Adjust(AdjustCall {
                id: self.id(instance, &mut frame)?,
                volume_db: None,
                pitch_st: None,
                at: Some(position),
            }),
            Command::Set { parameter, scope, value } => self.set(self.name(parameter.0)?, scope, value, &mut frame)?,
            Command::AddEmitter(emitter) => {
                self.emitter_count += 1;
                self.emitters.insert(emitter, format!("emitter {}", self.emitter_count).into());
                Call::Emitter(self.emitter(emitter)?)
            }
            Command::RemoveEmitter(emitter) => Call::RemoveEmitter(self.emitters.remove(&emitter)?),
            Command::Space(command) => self.space(command)?,
            Command::Locale(locale) => Call::Locale(self.name(locale.0)?),
            Command::Solo { .. } => return self.left_out.insert("solos").then_some(()),
            Command::Meter { .. } => return None,
        };
        self.steps.push((frame, call));
        Some(())
    }

    fn post(&mut self, post: &PostCommand) -> Option<Call> {
        let (mut set, mut select) = (BTreeMap::new(), BTreeMap::new());
        for (parameter, value) in std::mem::take(&mut self.values) {
            match value {
                ParameterValue::Number(number) => drop(set.insert(Ref::new(parameter), number)),
                ParameterValue::Label(LabelId(label)) => drop(select.insert(Ref::new(parameter), self.name(label)?)),
            }
        }
        let (on, at) = match post.place {
            Place::Flat => (None, None),
            Place::At(position) => (None, Some(position)),
            Place::On(emitter) => (Some(self.emitters.get(&emitter)?.clone()), None),
        };
        let (event, line) = (Ref::new(self.name(post.event.0)?), post.line.and_then(|line| self.name(line.0)));
        let PostCommand { volume_db, pitch_st, .. } = *post;
        self.posts.insert(post.instance, self.steps.len());
        Some(Call::Post(PostCall { event, id: None, on, at, volume_db, pitch_st, line, input: None, set, select }))
    }

    /// Gives an instance's post an id. A scene cannot name it before its frame, so `frame` may move there.
    fn id(&mut self, instance: Instance, frame: &mut u64) -> Option<Name> {
        let index = *self.posts.get(&instance)?;
        let (posted, Call::Post(post)) = &mut self.steps[index] else { return None };
        *frame = (*frame).max(*posted);
        Some(post.id.get_or_insert_with(|| format!("{} {index}", &*post.event).into()).clone())
    }

    fn target(&mut self, target: Target, frame: &mut u64) -> Option<TargetCall> {
        let mut call = TargetCall::default();
        match target {
            Target::All => {}
            Target::Instance(instance) => call.id = Some(self.id(instance, frame)?),
            Target::Event(event) => call.event = Some(Ref::new(self.name(event.0)?)),
            Target::Emitter(emitter) => call.on = Some(self.emitters.get(&emitter)?.clone()),
        }
        Some(call)
    }

    fn set(&mut self, parameter: Name, scope: Scope, value: ParameterValue, frame: &mut u64) -> Option<Call> {
        let TargetCall { on, id, .. } = match scope {
            Scope::Global => TargetCall::default(),
            Scope::Emitter(emitter) => self.target(Target::Emitter(emitter), frame)?,
            Scope::Instance(instance) => self.target(Target::Instance(instance), frame)?,
            Scope::NextPost => {
                self.values.push((parameter, value));
                return None;
            }
        };
        let parameter = Ref::new(parameter);
        Some(match value {
            ParameterValue::Number(value) => Call::Set(SetCall { parameter, value, on, id, over_s: 0.0, from: None }),
            ParameterValue::Label(label) => Call::Select(SelectCall { parameter, label: self.name(label.0)?, on, id }),
        })
    }

    fn emitter(&self, emitter: Emitter) -> Option<EmitterCall> {
        self.emitters.get(&emitter).cloned().map(EmitterCall::new)
    }

    fn space(&self, command: SpaceCommand) -> Option<Call> {
        let area_name = |slot| Name::from(format!("area {slot}"));
        Some(match command {
            SpaceCommand::MoveEmitter { emitter, pose } => Call::Emitter(EmitterCall {
                position: Some(pose.position),
                forward: Some(pose.forward).filter(|forward| *forward != [0.0; 3]),
                velocity: pose.velocity,
                teleport: pose.teleport,
                ..self.emitter(emitter)?
            }),
            SpaceCommand::ShapeEmitter { emitter, shape } => {
                let shape = match shape {
                    Shape::Line { from, to } => EmitterShape::Line(LineShape { from, to }),
                    Shape::Box { size } => EmitterShape::Box(BoxShape { size_m: size }),
                    _ => EmitterShape::Point,
                };
                Call::Emitter(EmitterCall { shape: Some(shape), ..self.emitter(emitter)? })
            }
            SpaceCommand::AttachEmitter { emitter, listener } => {
                let relative_to = Some(listener.map_or(RelativeTo::World, RelativeTo::Listener));
                Call::Emitter(EmitterCall { relative_to, ..self.emitter(emitter)? })
            }
            SpaceCommand::Occlude { emitter, occlusion, obstruction } => {
                let [occlusion, obstruction] = [occlusion, obstruction].map(|amount| Some(amount.clamp(0.0, 1.0)));
                Call::Emitter(EmitterCall { occlusion, obstruction, ..self.emitter(emitter)? })
            }
            SpaceCommand::MoveListener { listener, pose, up, attenuation_point } => Call::Listener(ListenerCall {
                index: listener,
                position: Some(pose.position),
                forward: pose.forward,
                up,
                velocity: pose.velocity,
                attenuation_point,
                teleport: pose.teleport,
            }),
            SpaceCommand::RemoveListener(listener) => Call::RemoveListener(listener),
            SpaceCommand::SetArea { slot, zone, area } => {
                Call::Area(AreaCall { name: area_name(slot), zone: Ref::new(self.name(zone.0)?), area })
            }
            SpaceCommand::RemoveArea(slot) => Call::RemoveArea(area_name(slot)),
            SpaceCommand::SetSpeakers(speakers) => Call::Speakers(speakers),
            SpaceCommand::SetMap(None) => Call::Map(None),
            SpaceCommand::SetMap(Some(map)) => Call::Map(Some(Ref::new(self.name(map.0)?))),
            SpaceCommand::SetDoor { door, open } => {
                Call::Door(DoorCall { name: self.name(door.0)?, open: open.clamp(0.0, 1.0) })
            }
        })
    }
}

/// Every name that a command can carry as a hash.
fn names_in(content: &Content) -> Vec<Name> {
    let assets = &content.assets;
    let kinds = [Kind::Event, Kind::Parameter, Kind::Zone, Kind::Map, Kind::Locale];
    let mut names: Vec<_> = kinds.into_iter().flat_map(|kind| assets.names(kind)).cloned().collect();
    names.extend(assets.maps.values().flat_map(|map| map.doors.keys()).cloned());
    for parameter in assets.parameters.values() {
        if let Parameter::Label(labels) = &**parameter {
            names.extend(labels.of.iter().cloned());
        }
    }
    let reels = content.clips.values().filter_map(|clip| clip.reel.as_ref());
    names.extend(reels.flat_map(|reel| reel.lines()).map(|line| Name::from(line.key)));
    let mut nodes: Vec<_> = assets.events.values().filter_map(|event| event.play.as_ref()).collect();
    while let Some(node) = nodes.pop() {
        if let Node::Music(music) = node {
            names.extend(music.sections.keys().cloned());
        }
        nodes.extend(node.children());
    }
    names
}
