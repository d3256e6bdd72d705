//! Renders, exports and tours of vgeo scenes, for the editor and the command.
