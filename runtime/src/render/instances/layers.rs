//! What an instance's curves make of the sends and the effects of each of its parts.

use audiograph_schema::limits::MAX_SENDS;

use crate::{
    linked::{Curve, Dial, Drive, Mix, Output, Program, Routing, Send, Tree, gain_of},
    render::{
        parameters::{Reader, Watch},
        pool::PartId,
        pools::Pools,
        runner::Performance,
        voices::Layer,
    },
};

/// Reads inputs as a part sees them.
fn reader<'a>(id: PartId, performance: &'a Performance, mix: &'a Mix, pools: &'a Pools) -> Reader<'a> {
    let reader = Reader::global(mix, &pools.values, &pools.time).of(&performance.subject, &pools.events);
    let part = pools.voices.part(id);
    reader.move_to(part.tracker.as_ref());
    reader.follow(part.group.and_then(|group| pools.groups.cursor(group)));
    reader
}

fn routing<'t>(id: PartId, tree: &'t Tree, pools: &Pools) -> Option<&'t Routing> {
    tree.node(pools.voices.part(id).layer.node?).op.routing()
}

/// Sets the bus, the sends and the faders of each part that is in a layer with a routing. Returns what that read.
pub(super) fn route(performance: &Performance, tree: &Tree, mix: &Mix, pools: &mut Pools) -> Watch {
    let (mut current, mut watch) = (performance.family.parts, Watch::NONE);
    while let Some(id) = current {
        let part = pools.voices.part(id);
        current = part.next();
        let Some(routing) = routing(id, tree, pools) else { continue };
        let (reader, mut sends) = (reader(id, performance, mix, pools), Layer::NONE.sends);
        for (driven, send) in sends.iter_mut().zip(&routing.sends) {
            let db: f32 = Curve::values(&routing.curves, Output::SendDb(send.bus), |input| reader.read(input)).sum();
            *driven = Send { gain: send.gain * gain_of(db).min(Drive::MAX_GAIN), ..*send };
        }
        watch |= reader.watch();
        // A tail keeps the volume that its node left it.
        let faders = part.group.map_or(part.layer.faders, |group| pools.groups.faders(group));
        let send_count = routing.sends.len().min(MAX_SENDS) as u8;
        pools.voices.set_layer(id, Layer { bus: routing.bus, faders, sends, send_count, ..part.layer });
    }
    watch
}

/// Sets the effects of each of an instance's lanes, and returns what their curves read.
pub(super) fn turn_dials(
    performance: &Performance,
    (mix, program, tree): (&Mix, &Program, &Tree),
    pools: &mut Pools,
) -> Watch {
    let (mut current, mut watch) = (performance.family.parts, Watch::NONE);
    while let Some(id) = current {
        current = pools.voices.part(id).next();
        let mut turn = |dials: &[Dial], curves: &[Curve], are_events: bool, pools: &mut Pools| {
            for (number, dial) in dials.iter().enumerate() {
                let reader = reader(id, performance, mix, pools);
                let value = dial.driven(number, curves, |input| reader.read(input));
                watch |= reader.watch();
                pools.voices.for_each_chain(id, |chain, first_of_event| {
                    chain.set(dial.effect + if are_events { first_of_event } else { 0 }, dial.setting, value);
                });
            }
        };
        turn(&program.dials, &program.curves, true, pools);
        // The effects of a layer follow an edit, even for a sound that finishes with its old nodes.
        if let Some(routing) = routing(id, tree, pools).filter(|_| std::ptr::eq(tree, &*program.tree)) {
            turn(&routing.dials, &routing.curves, false, pools);
        }
    }
    watch
}
