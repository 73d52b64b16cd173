use audiograph_dsp::BLOCK;

use super::Groups;
use crate::render::{
    fade::Fade,
    pool::{GroupId, Id, PartId},
    voices::GroupFades,
};

/// Three groups, each inside the one before.
fn nested() -> (Groups, [GroupId; 3]) {
    let (mut groups, mut parent) = (Groups::new(3), None);
    let ids = std::array::from_fn(|_| *parent.insert(groups.add(parent, PartId::new(0)).unwrap()));
    (groups, ids)
}

/// The gain that a group's fades give each of the first 1,024 frames.
fn gains(groups: &Groups, id: GroupId) -> Vec<f32> {
    let block = |index: usize| {
        let mut gains = [1.0; BLOCK];
        groups.shape(id, (index * BLOCK) as i64, &mut gains);
        gains
    };
    (0..8).flat_map(block).collect()
}

#[test]
fn gains_and_pitches_multiply_downwards_only() {
    let (mut groups, [root, middle, leaf]) = nested();
    groups[root].gain = 0.5;
    groups[middle].driven.gain = 0.25;
    groups[leaf].gain = 4.0;
    groups[root].ratio = 2.0;
    groups[middle].driven.ratio = 1.5;
    groups[leaf].ratio = 0.5;
    let all = groups.inherited(leaf, None);
    assert_eq!((all.gain, all.fixed_gain, all.ratio), (0.5, 2.0, 1.5));
    assert_eq!((groups.inherited(root, None).gain, groups.inherited(middle, None).ratio), (0.5, 3.0));
    assert!(!groups.has_room());
}

#[test]
fn a_floor_leaves_out_the_pitch_above_it_and_none_of_the_gain() {
    let (mut groups, ids) = nested();
    ids.iter().for_each(|&id| (groups[id].gain, groups[id].ratio) = (0.5, 2.0));
    let below = groups.inherited(ids[2], Some(ids[1]));
    assert_eq!((below.gain, below.ratio), (0.125, 2.0));
}

#[test]
fn nested_fades_multiply_on_every_frame() {
    let (mut groups, [root, _, leaf]) = nested();
    groups[leaf].fades.enter = Fade::straight(100, 400);
    groups[root].fades.leave_by(Fade::straight(300, 600), 300);
    for (frame, gain) in gains(&groups, leaf).into_iter().enumerate() {
        let share = |from: f32, frames: f32| ((frame as f32 - from) / frames).clamp(0.0, 1.0);
        assert!((gain - share(100.0, 400.0) * (1.0 - share(300.0, 600.0))).abs() < 1e-6, "frame {frame}");
    }
    assert_eq!((groups.inherited(leaf, None).shut_at, groups.leave(leaf)), (900, Fade::straight(300, 600)));
    assert_eq!(groups.inherited(root, None).steady.end, 300);
}

#[test]
fn a_quicker_fade_out_goes_on_from_where_a_slower_had_got_to_and_a_slower_changes_nothing() {
    let (mut groups, [root, ..]) = nested();
    groups[root].fades.leave_by(Fade::straight(0, 1000), 0);
    groups[root].fades.leave_by(Fade::straight(500, 100), 500);
    groups[root].fades.leave_by(Fade::straight(512, 5000), 512);
    let gains = gains(&groups, root);
    assert_eq!([500, 550, 600].map(|frame| gains[frame]), [0.5, 0.45 * 0.5, 0.0]);
}

#[test]
fn a_dip_turns_round_at_the_gain_that_it_has_reached() {
    let (mut groups, [root, _, leaf]) = nested();
    assert_eq!(groups[root].fades.dip(true, 512, 0), 512);
    assert_eq!(gains(&groups, leaf)[128], 0.75);
    assert_eq!(groups[root].fades.dip(false, 256, 128), 192);
    assert_eq!([128, 160, 192].map(|frame| gains(&groups, leaf)[frame]), [0.75, 0.875, 1.0]);
    assert_eq!(groups.inherited(leaf, None).steady.start, 192);
}
