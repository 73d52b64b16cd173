//! The host's rate, and its threads.

use std::{ffi::c_void, mem::MaybeUninit};

use audiograph_runtime::{Jobs, Options, Workers};

use crate::{
    banks::AgBank,
    call::{Growing, User, call, create, free, given, read_growing},
    engine::{AgEngine, AgOptions, create_engine, with_engine},
    renderer::AgRenderer,
    result::AgResult,
};

/// What an engine takes from its host.
#[repr(C)]
pub struct AgResources {
    /// Set it to `sizeof(AgResources)`.
    pub size: usize,
    /// The rate at which `ag_render` writes, from 8,000 to 384,000 Hz. 0 means the project's, which the audio clock keeps.
    pub output_rate: u32,
    /// How many threads read and decode streams. 0 means two.
    pub workers: u32,
    /// Starts none. Each commit then does their work, unless the host has called `ag_jobs_create`.
    pub no_workers: bool,
    /// Called on each as it starts, to set its priority and affinity. It may be null.
    pub on_worker_start: Option<extern "C" fn(user: *mut c_void)>,
    /// Given to the callback.
    pub user: *mut c_void,
}

// SAFETY: it begins with its size, and zeros are a value of each field.
unsafe impl Growing for AgResources {}

/// The work of the streams, for a host's own job system. Any number of threads can share it.
pub struct AgJobs(Jobs);

impl AgResources {
    fn apply(&self, options: &mut Options) {
        options.output_rate = Some(self.output_rate).filter(|rate| *rate != 0);
        if self.no_workers || self.workers != 0 {
            options.workers = Workers::new(if self.no_workers { 0 } else { self.workers as usize });
        }
        if let (Some(on_start), user) = (self.on_worker_start, User::new(self.user)) {
            options.workers = options.workers.clone().on_start(move || on_start(user.get()));
        }
    }
}

/// `ag_engine_create`, with a say in the rate and the threads.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ag_engine_create_with(
    main_bank: Option<&AgBank>,
    options: Option<&AgOptions>,
    resources: *const AgResources,
    out: Option<&mut MaybeUninit<*mut AgEngine>>,
    renderer: Option<&mut MaybeUninit<*mut AgRenderer>>,
) -> AgResult {
    // SAFETY: the host promises that the size is true.
    let adjust = |options: &mut Options| unsafe { read_growing(resources, "resources") }.map(|it| it.apply(options));
    create_engine(main_bank, options, adjust, out, renderer)
}

/// Leaves the work of the streams to the host.
#[unsafe(no_mangle)]
pub extern "C" fn ag_jobs_create(engine: Option<&AgEngine>, out: Option<&mut MaybeUninit<*mut AgJobs>>) -> AgResult {
    with_engine(engine, |engine, _| create(out, || Ok(AgJobs(engine.take_jobs()))))
}

/// Reads and decodes the most urgent page of a stream, and returns whether there was one. Run them all at least once a
/// frame.
#[unsafe(no_mangle)]
pub extern "C" fn ag_jobs_run(jobs: Option<&AgJobs>) -> bool {
    let mut has_run = false;
    call(|| given(jobs, "jobs").map(|jobs| has_run = jobs.0.run()));
    has_run
}

/// Frees it. It may be null.
#[unsafe(no_mangle)]
pub extern "C" fn ag_jobs_free(jobs: Option<Box<AgJobs>>) {
    free(jobs);
}
