//! Joins the output to the engine and its renderer.

use audiograph_dsp::Block;

use super::{Output, OutputOptions, host::System, slot::Mix};
use crate::{Bank, Engine, Error, Options, Renderer, render::ceiling::Limiting};

impl Engine {
    /// Starts an engine that plays on the system's default device. Having no device is not an error: see [`Output`].
    pub fn start(main: Bank) -> Result<Self, Error> {
        let (mut engine, renderer) = Self::new(main, Options::default())?;
        engine.start_output(renderer, OutputOptions::default())?;
        Ok(engine)
    }

    /// Hands this engine's renderer to the sound card. Nothing is rendered before this call, so a journal begun
    /// earlier is complete, and posts committed earlier start on the first frame.
    pub fn start_output(&mut self, renderer: Renderer, options: OutputOptions) -> Result<(), Error> {
        let output = Output::start(Box::new(renderer), self.hub.shared.clone(), options, System::default());
        self.output = output.map_err(|_| Error::Full("threads"))?;
        Ok(())
    }

    /// The connection to the sound card.
    pub fn output(&self) -> &Output {
        &self.output
    }
}

impl Mix for Renderer {
    fn sample_rate(&self) -> u32 {
        self.mix_rate()
    }

    fn channels(&self) -> usize {
        self.channels()
    }

    fn latency_frames(&self) -> usize {
        self.latency_frames()
    }

    fn limiting(&self) -> Limiting {
        self.limiting()
    }

    fn block(&self) -> u64 {
        self.block()
    }

    fn render_block(&mut self) -> &[Block] {
        self.render_block()
    }

    fn receive(&mut self) {
        self.render(&mut []);
    }
}
