// Every sound is synthesised here: cards are bursts of filtered noise, and calls are plucked notes.

import { settings } from "./settings.js";

let audio = null;

// A browser allows sound only after a gesture.
for (const gesture of ["click", "keyup"]) {
  addEventListener(gesture, () => settings.sounds && (audio ??= new AudioContext()).resume(), true);
}

function fading(source, start, seconds, volume) {
  const gain = new GainNode(audio, { gain: 0 });
  gain.gain.setValueAtTime(volume, start);
  gain.gain.exponentialRampToValueAtTime(0.001, start + seconds);
  source.connect(gain).connect(audio.destination);
}

function rustle(delay, seconds, pitch, volume) {
  const buffer = audio.createBuffer(1, audio.sampleRate * seconds, audio.sampleRate);
  buffer.copyToChannel(
    Float32Array.from({ length: buffer.length }, () => 2 * Math.random() - 1),
    0,
  );
  const noise = new AudioBufferSourceNode(audio, { buffer });
  const filter = new BiquadFilterNode(audio, { type: "bandpass", frequency: pitch, Q: 0.8 });
  fading(noise.connect(filter), audio.currentTime + delay, seconds, volume);
  noise.start(audio.currentTime + delay);
}

/** Notes in semitones above A. */
function pluck(notes, gap = 0.09) {
  notes.forEach((note, at) => {
    const start = audio.currentTime + at * gap;
    const string = new OscillatorNode(audio, { type: "triangle", frequency: 440 * 2 ** (note / 12) });
    fading(string, start, 0.5, 0.16);
    string.start(start);
    string.stop(start + 0.5);
  });
}

const SOUNDS = {
  deal: () => [0, 1, 2, 3, 4, 5, 6, 7].forEach((at) => rustle(0.06 * at, 0.06, 2600, 0.3)),
  play: () => rustle(0, 0.09, 1300, 0.7),
  trick: () => rustle(0, 0.28, 3200, 0.25),
  sing: () => pluck([0, 4, 7, 12]),
  ask: () => pluck([4, 9]),
  exchange: () => pluck([7, 0, 7]),
  declare: () => pluck([0, 7, 12]),
  turn: () => pluck([7, 12], 0.14),
  refused: () => pluck([-17]),
  won: () => pluck([0, 4, 7, 12, 7, 12, 16], 0.12),
  lost: () => pluck([0, -2, -4, -5], 0.2),
};

export function sound(name) {
  if (settings.sounds && audio?.state === "running") SOUNDS[name]();
}
