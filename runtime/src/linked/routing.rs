//! Where a layer goes that has effects, sends or a bus of its own.

use audiograph_schema::{Channel, Effect, Kind};

use super::{Curve, Dial, Names, Output, Send};

/// With that of any such layer around it folded in, but not its event's.
#[derive(Clone, Default)]
pub(crate) struct Routing {
    pub bus: Option<u32>,
    pub sends: Vec<Send>,
    /// Its own first.
    pub effects: Vec<Effect>,
    pub dials: Vec<Dial>,
    /// Those that drive its sends and its dials.
    pub curves: Vec<Curve>,
    /// Whether its own volume comes after effects or a pre-fader send, and so cannot be applied by its voices.
    pub has_fader: bool,
    /// Which of its event's pools of inserts it borrows from. With no effects, that is the event's own, 0.
    pub pool: u16,
}

impl Routing {
    /// `None` if the layer goes where `outer` does. Its pool has yet to be numbered.
    pub(super) fn link(own: &Channel<'_>, outer: Option<&Self>, names: &Names) -> Option<Self> {
        if own.effects.is_empty() && own.sends.is_empty() && own.bus.is_none() {
            return None;
        }
        let outer = outer.cloned().unwrap_or_default();
        let (mut dials, mut sends) = (Vec::new(), Send::link(own.sends, names).into_vec());
        let mut curves = Curve::link(own.curves, own.effects, &mut dials, names).into_vec();
        curves.retain(|curve| matches!(curve.output, Output::SendDb(_) | Output::Dial(_)));
        let has_fader = !own.effects.is_empty() || sends.iter().any(|send| send.pre_fader);

        let is_own = |bus: u32| sends.iter().any(|send| send.bus == bus);
        for mut curve in outer.curves {
            match &mut curve.output {
                Output::SendDb(bus) if is_own(*bus) => continue,
                Output::Dial(index) => *index += dials.len(),
                _ => {}
            }
            curves.push(curve);
        }
        let kept: Vec<_> = outer.sends.into_iter().filter(|send| !is_own(send.bus)).collect();
        sends.extend(kept);
        dials.extend(outer.dials.iter().map(|dial| Dial { effect: dial.effect + own.effects.len(), ..*dial }));
        Some(Self {
            bus: own.bus.and_then(|bus| names.find(Kind::Bus, bus)).or(outer.bus),
            sends,
            effects: [own.effects, &outer.effects].concat(),
            dials,
            curves,
            has_fader,
            pool: 0,
        })
    }
}
