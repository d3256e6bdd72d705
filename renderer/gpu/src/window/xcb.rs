//! Every driver that can show an X11 window takes XCB's handles. SwiftShader does not take Xlib's.

use std::num::NonZeroU32;
use std::ptr::NonNull;

use raw_window_handle::{RawDisplayHandle, RawWindowHandle, XcbDisplayHandle, XcbWindowHandle};

/// The same display and window, if they are Xlib's.
pub(super) fn in_place_of_xlib(
    display: RawDisplayHandle,
    window: RawWindowHandle,
) -> Option<(RawDisplayHandle, RawWindowHandle)> {
    let (RawDisplayHandle::Xlib(display), RawWindowHandle::Xlib(window)) = (display, window) else { return None };
    let library = x11_dl::xlib_xcb::Xlib_xcb::open().ok()?;
    // SAFETY: the handle is of a live display, which owns the connection.
    let connection = unsafe { (library.XGetXCBConnection)(display.display?.as_ptr().cast()) };
    let window = XcbWindowHandle::new(NonZeroU32::new(window.window.try_into().ok()?)?);
    Some((XcbDisplayHandle::new(NonNull::new(connection.cast()), display.screen).into(), window.into()))
}
