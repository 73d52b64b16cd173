//! What the program does in its own way on Windows and on macOS.

use std::io::{self, Write};

use rfd::{MessageDialog, MessageLevel};

/// Gives an answer, such as the help.
pub fn inform(text: &str) {
    if stream(io::stdout()).and_then(|mut out| out.write_all(text.as_bytes())).is_err() {
        show(MessageLevel::Info, text);
    }
}

/// Says why there is no window.
pub fn complain(text: &str) {
    if stream(io::stderr()).and_then(|mut out| out.write_all(text.as_bytes())).is_err() {
        show(MessageLevel::Error, text);
    }
}

/// A program with windows gets no console from Windows, and the standard library drops what is printed then. Written to
/// as a file, a stream that leads nowhere fails.
#[cfg(windows)]
fn stream(standard: impl std::os::windows::io::AsHandle) -> io::Result<impl Write> {
    standard.as_handle().try_clone_to_owned().map(std::fs::File::from)
}

#[cfg(not(windows))]
fn stream(standard: impl Write) -> io::Result<impl Write> {
    Ok(standard)
}

fn show(level: MessageLevel, text: &str) {
    if cfg!(windows) {
        MessageDialog::new().set_title("Audiograph").set_level(level).set_description(text).show();
    }
}

/// The menu that winit would make takes Cmd+Q and ends the process. Without it the editor gets the keys, and asks about
/// unsaved work.
#[cfg(target_os = "macos")]
pub fn event_loop() -> Option<eframe::EventLoopBuilderHook> {
    use winit::platform::macos::EventLoopBuilderExtMacOS;

    Some(Box::new(|builder| _ = builder.with_default_menu(false)))
}

#[cfg(not(target_os = "macos"))]
pub fn event_loop() -> Option<eframe::EventLoopBuilderHook> {
    None
}
