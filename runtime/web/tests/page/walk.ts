// The calls of tests/examples/host_reference.rs.

import { offline } from "./rig.js";

const FORWARD = [0, 0, -1] as const;

export async function walk(musicEvent: string, rate: number): Promise<void> {
  const { audio, render } = await offline(200 * 512, rate);
  await audio.load("/banks/level.bank");
  audio.moveListener({ position: { x: 0, y: 0, z: 1 }, forward: FORWARD, up: [0, 1, 0] });
  audio.addArea("cave", { centre: [0, 0, 0], size: [8, 4, 8], forward: FORWARD });
  const van = audio.addEmitter();
  const motor = van.post("engine");
  const music = audio.post(musicEvent);
  const buffer = await render(512, (tick) => {
    van.move({ position: [tick / 8 - 8, 0, -3], forward: FORWARD });
    van.set("rpm", 1000 + tick * 16);
    if (tick === 20) audio.post("hit", { at: [2, 0, -1], volumeDb: -3, pitchSt: 2 });
    if (tick === 30) audio.setMap("yard");
    if (tick === 40) audio.set("surface", "wood");
    if (tick === 41 || tick === 50) audio.post("step");
    if (tick === 60) audio.post("step", { values: { surface: "grass" } });
    if (tick === 70) van.setOcclusion(0.5, 0.25);
    if (tick === 80) audio.setDoor("gate", 0.25);
    if (tick === 100) motor.pause();
    if (tick === 120) motor.resume();
    if (tick === 130) music.setVolumeDb(-6);
    if (tick === 150) audio.setMap(null);
    if (tick === 170) music.stop();
    if (tick === 180) van.stop(50);
  });
  const channels = [buffer.getChannelData(0), buffer.getChannelData(1)];
  const body = new Float32Array(2 * buffer.length).map((_, index) => channels[index % 2]?.[index >> 1] ?? NaN);
  await fetch("/walk.f32", { method: "PUT", body });
}
