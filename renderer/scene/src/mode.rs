//! What a picture shows.

use crate::choice::choice;

choice! {
    /// The shaded picture, or an overlay on it.
    pub enum Mode {
        /// Materials under the light.
        Shaded = "shaded",
        /// A colour for each triangle.
        Triangles = "triangles",
        /// The edges of the triangles drawn.
        Wireframe = "wireframe",
        /// A colour for each cluster.
        Clusters = "clusters",
        /// A colour for each group.
        Groups = "groups",
        /// A colour for each page.
        Pages = "pages",
        /// The level drawn, from blue at 0 to red at 12 and above.
        Level = "level",
        /// A colour for each instance.
        Instances = "instances",
        /// A colour for each material.
        Materials = "materials",
        /// The world's X, Y and Z of the shading normal as red, green and blue.
        Normals = "normals",
        /// Depth, from white at the front of the scene to black at its back.
        Depth = "depth",
        /// Each cluster's error in pixels, from blue at 0 to red at twice the threshold.
        Error = "error",
        /// The area of each triangle, from red at a quarter of a pixel to blue at 1,024 pixels.
        TriangleSize = "triangle-size",
        /// How many surfaces were rasterised at each pixel, from blue at 1 to red at 9 and above.
        Overdraw = "overdraw",
        /// Blue for the compute rasteriser, orange for the graphics pipeline, green for impostors.
        Rasteriser = "rasteriser",
        /// Blue for the first occlusion phase, orange for the second.
        Phase = "phase",
        /// Red for clusters drawn only because a page is missing.
        Clamped = "clamped",
        /// Time since each page was installed, from red when new to blue at 10 seconds.
        PageAge = "page-age",
        /// A mip of the HZB, chosen by overlay.hzb_mip and shown as depth is.
        Hzb = "hzb",
        /// Culled clusters by test: red for sphere, orange for box, purple for back face, blue for occlusion, green for horizon.
        Culled = "culled",
        /// The level of each terrain tile, from blue at the finest to red at 10 and above.
        TileLevel = "tile-level",
        /// The tile that owns each part of the ground: orange if it is meshed from the 3D field, blue if from heights.
        Ownership = "ownership",
        /// The horizon that terrain is culled against, as a red line with a step for each azimuth bin.
        Horizon = "horizon",
        /// Texture coordinates: u as red and v as green, with 16 blue checks along each; grey where there are none.
        Uv = "uv",
        /// The finest mip drawn of each material's first texture, from blue at 0 to red at 8 and above; grey with none.
        TextureMip = "texture-mip",
        /// White where the main light arrives, black where it is blocked.
        Shadow = "shadow",
        /// White where a surface is open to its surroundings, black where it is shut in, by its occlusion map too.
        AmbientOcclusion = "ambient-occlusion",
        /// The base colour, with no light.
        BaseColour = "base-colour",
        /// Roughness, from black for a mirror to white for a matt surface.
        Roughness = "roughness",
    }
}
