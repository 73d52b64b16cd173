//! Rewrites checked assets in the fewer words that the renderer knows.
//!
//! A preset becomes its effect, and a curve of labels a curve of their positions. A reverb on an event or a layer moves,
//! with the effects after it, to a bus of its own that all instances share.

use std::sync::Arc;

use audiograph_schema::{Assets, Bus, Curve, Ease, Effect, Event, Name, Node, Parameter, Property, Ref, Section};

/// An event, rewritten for the renderer.
pub(crate) struct Lowered {
    pub event: Arc<Event>,
    /// The bus of its own reverb.
    pub output: Option<Name>,
    /// The buses made for the event's own reverb and for its layers' reverbs.
    pub reverbs: Vec<(Name, Arc<Bus>)>,
}

struct Lowering<'a> {
    name: &'a Name,
    assets: &'a Assets,
    reverbs: Vec<(Name, Arc<Bus>)>,
}

impl Lowered {
    pub fn new(name: &Name, event: &Arc<Event>, assets: &Assets) -> Self {
        if Self::is_plain(event) {
            return Self { event: event.clone(), output: None, reverbs: Vec::new() };
        }
        let (mut event, mut lowering) = (Event::clone(event), Lowering { name, assets, reverbs: Vec::new() });
        let mut output = event.bus.clone();
        lowering.layer(&mut event.effects, &mut event.curves, &mut output, None);
        event.play.iter_mut().for_each(|play| lowering.node(play, output.as_ref()));
        let output = output.filter(|output| Some(output) != event.bus.as_ref()).map(|bus| bus.name);
        Self { event: Arc::new(event), output, reverbs: lowering.reverbs }
    }

    /// Whether an event stays as it is, whatever the other assets are.
    pub fn is_plain(event: &Event) -> bool {
        let is_plain = |effects: &[Effect], curves: &[Curve]| {
            !effects.iter().any(Effect::is_reverb) && !has_shorthand(effects, curves)
        };
        let mut are_plain = is_plain(&event.effects, &event.curves);
        if let Some(play) = &event.play {
            play.fold_channels(&(), &mut |(), layer| are_plain &= is_plain(layer.effects, layer.curves));
        }
        are_plain
    }
}

impl Lowering<'_> {
    /// `bus` is where the node is mixed, unless that is master.
    fn node(&mut self, node: &mut Node, bus: Option<&Ref<Bus>>) {
        match node {
            Node::With(with) => {
                self.layer(&mut with.effects, &mut with.curves, &mut with.bus, bus);
                self.node(&mut with.node, with.bus.as_ref().or(bus));
            }
            Node::Timeline(timeline) => {
                for track in &mut timeline.tracks {
                    self.layer(&mut track.effects, &mut track.curves, &mut track.bus, bus);
                    let bus = track.bus.as_ref().or(bus);
                    for region in &mut track.regions {
                        self.layer(&mut region.effects, &mut region.curves, &mut region.bus, bus);
                        self.node(&mut region.play, region.bus.as_ref().or(bus));
                    }
                }
            }
            _ => node.children_mut().into_iter().for_each(|child| self.node(child, bus)),
        }
    }

    fn layer(
        &mut self,
        effects: &mut Vec<Effect>,
        curves: &mut [Curve],
        bus: &mut Option<Ref<Bus>>,
        outer: Option<&Ref<Bus>>,
    ) {
        expand(effects, curves, self.assets);
        if let Some(first) = effects.iter().position(Effect::is_reverb) {
            let name: Name = format!("@reverb {} of {}", self.reverbs.len() + 1, self.name).as_str().into();
            let parent = bus.replace(name.as_str().into()).or(outer.cloned());
            self.reverbs.push((name, Arc::new(Bus { parent, effects: effects.split_off(first), ..Bus::default() })));
        }
    }
}

/// The assets with their buses and snapshots in those words, and with the buses of `reverbs` too.
pub(crate) fn lower_mix<'a>(assets: &Assets, reverbs: impl Iterator<Item = &'a (Name, Arc<Bus>)>) -> Assets {
    let mut buses: Section<Bus> = assets.buses.clone();
    for (name, bus) in assets.buses.iter().filter(|(_, bus)| has_shorthand(&bus.effects, &bus.curves)) {
        let mut bus = Bus::clone(bus);
        expand(&mut bus.effects, &mut bus.curves, assets);
        buses.insert(name.clone(), Arc::new(bus));
    }
    buses.extend(reverbs.cloned());
    let mut snapshots = assets.snapshots.clone();
    for (name, snapshot) in assets.snapshots.iter().filter(|(_, snapshot)| has_shorthand(&[], &snapshot.curves)) {
        let mut snapshot = snapshot.clone();
        expand(&mut [], &mut Arc::make_mut(&mut snapshot).curves, assets);
        snapshots.insert(name.clone(), snapshot);
    }
    Assets { buses, snapshots, ..assets.clone() }
}

fn has_shorthand(effects: &[Effect], curves: &[Curve]) -> bool {
    effects.iter().any(|effect| matches!(effect, Effect::Preset(_))) || curves.iter().any(|it| !it.labels.is_empty())
}

fn expand(effects: &mut [Effect], curves: &mut [Curve], assets: &Assets) {
    for effect in effects.iter_mut() {
        *effect = effect.expanded(assets).into_owned();
    }
    for curve in curves.iter_mut().filter(|curve| !curve.labels.is_empty()) {
        let Some(Parameter::Label(parameter)) = assets.parameters.get(&curve.parameter.name).map(|it| &**it) else {
            continue;
        };
        let authored = || {
            let Property::Effect(target) = &curve.to else { return None };
            let settings = effects.iter().find(|effect| effect.name() == Some(&target.name))?.settings();
            settings.iter().find(|setting| setting.name == target.setting).map(|setting| setting.value)
        };
        let (neutral, labels) =
            (curve.to.neutral().or_else(authored).unwrap_or(0.0), std::mem::take(&mut curve.labels));
        let point = |(index, label): (usize, &Name)| (index as f32, labels.get(label).copied().unwrap_or(neutral));
        curve.points = parameter.of.iter().enumerate().map(point).collect();
        curve.ease = Ease::Hold;
    }
}
