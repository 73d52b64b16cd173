//! Trying events and files.

use audiograph_schema::command::{Command, Instance};
use audiograph_schema::{Assets, Builtin, Content, Event, Kind, LocaleId, Name, Node, ParameterId, Ref};
use audiograph_tools::link::Audition;

use super::deck::{self, Deck, Take};
use super::{Sound, attenuation_of, desk};
use crate::builder::Built;
use crate::document::{Document, Outcome};
use crate::job::Job;
use crate::model::Subject;

const MOST_AUDITIONS: usize = 16;
/// How many instances' values a curve shows.
const MOST_MARKED: usize = 16;
/// An audition that has played for this long is taken for one that the designer wants to stop, not to repeat.
const LONG_S: f32 = 2.0;

impl Sound {
    pub(super) fn audition(&mut self, event: Name, line: Option<Name>, content: &Content) -> Outcome {
        self.preparing = None;
        self.preview = None;
        let (posted, assets) = (self.prepare_pass(&event, content), &content.assets);
        let link = self.link().cloned().ok_or("Nothing can play until the project builds. See Problems.")?;
        let value =
            |(name, value): (&Name, &f32)| Some((ParameterId::new(name), desk::parameter_value(assets, name, *value)?));
        // With no game to disturb, the values are global instead, so that buses and snapshots follow them too.
        let values = self.desk.values.iter().filter(|_| self.is_attached()).filter_map(value).collect();
        let position = attenuation_of(assets, &event).map(|_| self.audition_position());
        if self.auditions.len() == MOST_AUDITIONS {
            link.stop(self.auditions.remove(0).0);
        }
        self.auditions.push((link.play(Audition { event: posted, position, values, line }), event));
        Ok(())
    }

    /// A game keeps its own language, and may not have loaded any other, so a chosen one plays in the editor's engine.
    pub(super) fn speak(
        &mut self,
        line: Name,
        event: Option<Name>,
        locale: Option<Name>,
        content: &Content,
    ) -> Outcome {
        self.stop();
        let event = event.unwrap_or_else(|| self.helper("(line)", Node::Line(Box::default())));
        if let (Some(locale), Some(local)) = (locale, &self.local) {
            local.engine.remote().send(&[Command::Locale(LocaleId::new(&locale))]);
            if self.is_attached() {
                self.spoken = Some(local.link.play(Audition { event, line: Some(line), ..Audition::default() }));
                return Ok(());
            }
        }
        self.audition(event, Some(line), content)
    }

    pub(super) fn helper(&self, name: &str, node: Node) -> Name {
        self.feed.set_helper(name.into(), Event { play: Some(node), ..Event::default() });
        name.into()
    }

    pub(super) fn set_hold(&mut self, snapshot: Option<Name>) {
        let link = self.link().cloned();
        if let (Some(link), Some(tag)) = (&link, self.hold.take()) {
            link.stop(tag);
        }
        if let (Some(link), Some(snapshot)) = (link, &snapshot) {
            let event = self.helper(&format!("(snapshot {snapshot})"), Node::Snapshot(Ref::new(snapshot.clone())));
            self.hold = Some(link.play(Audition { event, ..Audition::default() }));
        }
        self.desk.held = snapshot;
    }

    pub(super) fn stop(&mut self) {
        self.stop_auditions();
        self.file = None;
        self.loading = None;
        self.preview = None;
        self.preparing = None;
        self.review.stop();
    }

    pub(super) fn stop_auditions(&mut self) {
        self.paused.clone().inspect(|event| self.cut(event));
        self.local.iter().zip(self.spoken.take()).for_each(|(local, tag)| local.link.stop(tag));
        let link = self.link().cloned();
        // The last one stays listed, so that what became of it can still be shown.
        link.iter().for_each(|link| self.auditions.iter().for_each(|(tag, _)| link.stop(*tag)));
        self.auditions.drain(..self.auditions.len().saturating_sub(1));
    }

    pub(super) fn set_value(&mut self, parameter: Name, value: f32, global: bool, assets: &Assets) {
        if let (Some(link), Some(value)) = (self.link(), desk::parameter_value(assets, &parameter, value)) {
            let id = ParameterId::new(&parameter);
            if global || !self.is_attached() {
                link.set(None, id, value);
            } else {
                self.auditions.iter().for_each(|(tag, _)| link.set(Some(*tag), id, value));
            }
        }
        if !global || !self.is_attached() {
            self.desk.values.insert(parameter, value);
        }
    }

    pub fn listener_position(&self) -> [f32; 3] {
        let reported =
            self.monitor.frame.space.listeners.first().map_or([0.0; 3], |listener| listener.attenuation_point);
        if self.is_attached() { reported } else { self.stage.listener }
    }

    pub fn audition_position(&self) -> [f32; 3] {
        let listener = self.listener_position();
        [0, 1, 2].map(|axis| listener[axis] + self.desk.offset[axis])
    }

    pub(super) fn place(&self) {
        self.link()
            .iter()
            .for_each(|link| self.auditions.iter().for_each(|(tag, _)| link.place(*tag, self.audition_position())));
    }

    pub(super) fn play_file(&mut self, file: Name, from_s: f64, document: &Document, built: &Built) {
        let (root, rules, playback) =
            (document.root().to_owned(), document.assets().imports.clone(), self.playback.clone());
        let (project, blobs) = (built.content.assets.project.clone().unwrap_or_default(), built.blobs.clone());
        let (clip, heard) = (built.content.clips.get(&file).cloned(), self.desk.hears_source.into());
        let origin = document.origin(&file).clone();
        self.file = None;
        self.loading = Some(Job::start(&self.wake, "Preparing the file", move |_| {
            let built = clip.and_then(|clip| Some(Take((*clip).clone(), blobs.read(clip.media).ok()?)));
            // Preparing the source takes a while for a long file, so it waits until it is asked for.
            let takes = match built {
                Some(encoded) if heard == 0 => vec![encoded],
                built => deck::takes_of(&root, (&file, origin), &rules, project.sample_rate, built)?,
            };
            Ok((file, Deck::start(&playback, &project, takes, heard, from_s)?))
        }));
    }

    /// The file that is being played by itself, and how far into it.
    pub fn file_position(&self) -> Option<(&Name, f64)> {
        self.file.as_ref().and_then(|(name, deck)| Some((name, deck.position_s()?)))
    }

    /// The instances of auditions that still exist, with their events.
    pub fn live_auditions(&self) -> impl Iterator<Item = (Instance, &Name)> {
        let instances = self.auditions.iter().filter_map(|(tag, event)| Some((self.link()?.instance(*tag)?, event)));
        instances.filter(|(instance, _)| self.monitor.frame.instances.iter().any(|report| report.instance == *instance))
    }

    pub fn is_auditioning(&self) -> bool {
        self.file.is_some() || self.preview.is_some() || self.live_auditions().next().is_some()
    }

    /// What the last audition became, or why it was refused, if it was of this event.
    pub fn last_audition(&self, event: &Name) -> Option<Result<Instance, String>> {
        let (link, (tag, _)) = (self.link()?, self.auditions.last().filter(|(_, last)| last == event)?);
        link.instance(*tag).map(Ok).or(link.refusal(*tag).map(Err))
    }

    /// What a slider for the parameter shows.
    pub fn value_of(&self, name: &Name, global: bool, assets: &Assets) -> Option<f32> {
        let initial = desk::initial_value(assets, name)?;
        let own = self.desk.values.get(name).filter(|_| !global || !self.is_attached()).copied();
        let reported = self.monitor.frame.parameters.iter().find(|(other, _)| other == name).map(|(_, value)| *value);
        Some(own.or(reported).unwrap_or(initial))
    }

    /// Where a curve of `event`, or of the mix, stands now: one value for each instance, where they can differ.
    pub fn values_of(&self, parameter: &str, event: Option<&Name>, assets: &Assets) -> Vec<f32> {
        let instances = self.monitor.frame.instances.iter().filter(|instance| Some(&instance.event) == event);
        match Builtin::parse(parameter) {
            Some(Builtin::Distance) => instances.map(|instance| instance.distance_m).collect(),
            Some(Builtin::MapDb) => instances.filter_map(|instance| Some(instance.way.as_ref()?.gain_db)).collect(),
            Some(Builtin::Age) => instances.map(|instance| instance.age_s).collect(),
            Some(Builtin::Time) => instances.filter_map(|instance| instance.cursor_s).collect(),
            Some(Builtin::Instances) => vec![instances.count() as f32],
            Some(Builtin::Level(bus)) => {
                self.monitor.needles(bus).iter().map(|needle| needle.rms_db()).reduce(f32::max).into_iter().collect()
            }
            Some(_) => Vec::new(),
            None => {
                let own =
                    instances.flat_map(|instance| &instance.parameters).filter(|(name, _)| name.as_str() == parameter);
                let mut own: Vec<_> = own.map(|(_, value)| *value).take(MOST_MARKED).collect();
                own.dedup();
                if own.is_empty() {
                    self.value_of(&parameter.into(), event.is_none(), assets).into_iter().collect()
                } else {
                    own
                }
            }
        }
    }

    /// Whether the key that plays `subject` should stop it instead. Short sounds can be played over each other.
    pub fn would_stop(&self, subject: &Subject, built: &Built) -> bool {
        let Some(key) = subject.key() else { return true };
        let is_endless = built
            .content
            .assets
            .events
            .get(&key.name)
            .and_then(|event| event.play.as_ref())
            .is_some_and(Node::is_endless);
        let is_long = |instance| {
            self.monitor.frame.instances.iter().any(|found| found.instance == instance && found.age_s > LONG_S)
        };
        match key.kind {
            _ if self.review.is_active() => true,
            _ if self.preview.as_ref().is_some_and(|preview| preview.event == key.name && preview.outlasts(LONG_S)) => {
                true
            }
            Kind::Event if self.is_paused(&key.name) => false,
            Kind::Event => {
                let is_endless = is_endless || self.passes.get(&key.name).is_some_and(|pass| !pass.jumps().is_empty());
                self.live_auditions().any(|(instance, event)| *event == key.name && (is_endless || is_long(instance)))
            }
            Kind::Clip => self.file_position().is_some_and(|(file, _)| *file == key.name),
            _ => self.is_auditioning(),
        }
    }
}
