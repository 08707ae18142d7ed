/* The size of each struct of quarry.h, and the offset and type of each field. Programs are
 * compiled against these, so only a `reserved` may ever change, to give its start to new fields.
 * The C compiler holds the header to this list, and layout_test.go holds Go's structs to it. */
#include "quarry.h"

#define SIZE(s, size) _Static_assert(sizeof(s) == size, "the size of " #s)
#define FIELD(s, offset, name, ...) \
    _Static_assert(offsetof(s, name) == offset && __builtin_types_compatible_p(__typeof__(((s *)0)->name), __VA_ARGS__), #s "." #name)

SIZE(quarry_db, 8);
FIELD(quarry_db, 0, id, uint64_t);

SIZE(quarry_request, 8);
FIELD(quarry_request, 0, id, uint64_t);

SIZE(quarry_binding, 8);
FIELD(quarry_binding, 0, id, uint64_t);

SIZE(quarry_view, 8);
FIELD(quarry_view, 0, id, uint64_t);

SIZE(quarry_bytes, 16);
FIELD(quarry_bytes, 0, data, const void *);
FIELD(quarry_bytes, 8, size, size_t);

SIZE(quarry_handles, 16);
FIELD(quarry_handles, 0, items, const quarry_handle *);
FIELD(quarry_handles, 8, count, size_t);

SIZE(quarry_vec3, 12);
FIELD(quarry_vec3, 0, x, float);
FIELD(quarry_vec3, 4, y, float);
FIELD(quarry_vec3, 8, z, float);

SIZE(quarry_quat, 16);
FIELD(quarry_quat, 0, x, float);
FIELD(quarry_quat, 4, y, float);
FIELD(quarry_quat, 8, z, float);
FIELD(quarry_quat, 12, w, float);

SIZE(quarry_box, 24);
FIELD(quarry_box, 0, min, quarry_vec3);
FIELD(quarry_box, 12, max, quarry_vec3);

SIZE(quarry_sphere, 16);
FIELD(quarry_sphere, 0, center, quarry_vec3);
FIELD(quarry_sphere, 12, radius, float);

SIZE(quarry_mat4, 64);
FIELD(quarry_mat4, 0, m, float[16]);

SIZE(quarry_affine, 48);
FIELD(quarry_affine, 0, m, float[3][4]);

SIZE(quarry_transform, 40);
FIELD(quarry_transform, 0, position, quarry_vec3);
FIELD(quarry_transform, 12, rotation, quarry_quat);
FIELD(quarry_transform, 28, scale, quarry_vec3);

SIZE(quarry_options, 64);
FIELD(quarry_options, 0, workers, uint32_t);
FIELD(quarry_options, 4, no_pinning, bool);
FIELD(quarry_options, 5, no_mapping, bool);
FIELD(quarry_options, 6, reserved, uint8_t[58]);

SIZE(quarry_event, 16);
FIELD(quarry_event, 0, asset, quarry_handle);
FIELD(quarry_event, 8, kind, quarry_event_kind);
FIELD(quarry_event, 12, reserved, uint8_t[4]);

SIZE(quarry_events, 16);
FIELD(quarry_events, 0, items, const quarry_event *);
FIELD(quarry_events, 8, count, size_t);

SIZE(quarry_budget, 128);
FIELD(quarry_budget, 0, cpu_memory, uint64_t);
FIELD(quarry_budget, 8, read_rate, uint64_t);
FIELD(quarry_budget, 16, gpu_memory, uint64_t);
FIELD(quarry_budget, 24, triangles, uint64_t);
FIELD(quarry_budget, 32, upload_bytes, uint64_t);
FIELD(quarry_budget, 40, upload_seconds, float);
FIELD(quarry_budget, 44, frame_seconds, float);
FIELD(quarry_budget, 48, textures, quarry_quality);
FIELD(quarry_budget, 52, reserved, uint8_t[76]);

SIZE(quarry_stats, 192);
FIELD(quarry_stats, 0, nodes, uint64_t);
FIELD(quarry_stats, 8, pending_loads, uint64_t);
FIELD(quarry_stats, 16, cpu_bytes, uint64_t);
FIELD(quarry_stats, 24, peak_cpu_bytes, uint64_t);
FIELD(quarry_stats, 32, bytes_read, uint64_t);
FIELD(quarry_stats, 40, evictions, uint64_t);
FIELD(quarry_stats, 48, gpu_bytes, uint64_t);
FIELD(quarry_stats, 56, triangles, uint64_t);
FIELD(quarry_stats, 64, pressure, float);
FIELD(quarry_stats, 68, uploaded, bool);
FIELD(quarry_stats, 69, reserved, uint8_t[123]);

SIZE(quarry_reader, 64);
FIELD(quarry_reader, 0, user, void *);
FIELD(quarry_reader, 8, size, uint64_t);
FIELD(quarry_reader, 16, read, bool (*)(void *, uint64_t, void *, size_t));
FIELD(quarry_reader, 24, close, void (*)(void *));
FIELD(quarry_reader, 32, reserved, uint8_t[32]);

SIZE(quarry_info, 128);
FIELD(quarry_info, 0, pak, const char *);
FIELD(quarry_info, 8, error, const char *);
FIELD(quarry_info, 16, bytes, uint64_t);
FIELD(quarry_info, 24, references, uint32_t);
FIELD(quarry_info, 28, revision, uint32_t);
FIELD(quarry_info, 32, uuid, uint8_t[16]);
FIELD(quarry_info, 48, reserved, uint8_t[80]);

SIZE(quarry_progress, 64);
FIELD(quarry_progress, 0, assets, uint64_t);
FIELD(quarry_progress, 8, total_assets, uint64_t);
FIELD(quarry_progress, 16, bytes, uint64_t);
FIELD(quarry_progress, 24, total_bytes, uint64_t);
FIELD(quarry_progress, 32, done, bool);
FIELD(quarry_progress, 33, failed, bool);
FIELD(quarry_progress, 34, reserved, uint8_t[30]);

SIZE(quarry_geometry, 128);
FIELD(quarry_geometry, 0, positions, const quarry_vec3 *);
FIELD(quarry_geometry, 8, normals, const quarry_vec3 *);
FIELD(quarry_geometry, 16, uvs, const float *);
FIELD(quarry_geometry, 24, indices, const uint32_t *);
FIELD(quarry_geometry, 32, vertex_count, uint32_t);
FIELD(quarry_geometry, 36, index_count, uint32_t);
FIELD(quarry_geometry, 40, material, quarry_handle);
FIELD(quarry_geometry, 48, reserved, uint8_t[80]);

SIZE(quarry_property, 64);
FIELD(quarry_property, 0, integer, int64_t);
FIELD(quarry_property, 8, number, double);
FIELD(quarry_property, 16, text, const char *);
FIELD(quarry_property, 24, numbers, const double *);
FIELD(quarry_property, 32, count, size_t);
FIELD(quarry_property, 40, kind, quarry_property_kind);
FIELD(quarry_property, 44, reserved, uint8_t[20]);

SIZE(quarry_span, 8);
FIELD(quarry_span, 0, offset, uint32_t);
FIELD(quarry_span, 4, count, uint32_t);

SIZE(quarry_use, 16);
FIELD(quarry_use, 0, node, quarry_handle);
FIELD(quarry_use, 8, child, quarry_handle);

SIZE(quarry_uses, 16);
FIELD(quarry_uses, 0, items, const quarry_use *);
FIELD(quarry_uses, 8, count, size_t);

SIZE(quarry_playback, 64);
FIELD(quarry_playback, 0, fade, float);
FIELD(quarry_playback, 4, speed, float);
FIELD(quarry_playback, 8, once, bool);
FIELD(quarry_playback, 9, reserved, uint8_t[55]);

SIZE(quarry_playing, 64);
FIELD(quarry_playing, 0, clip, const char *);
FIELD(quarry_playing, 8, state, const char *);
FIELD(quarry_playing, 16, time, float);
FIELD(quarry_playing, 20, duration, float);
FIELD(quarry_playing, 24, done, bool);
FIELD(quarry_playing, 25, reserved, uint8_t[39]);

SIZE(quarry_viewpoint, 128);
FIELD(quarry_viewpoint, 0, view_projection, quarry_mat4);
FIELD(quarry_viewpoint, 64, height, uint32_t);
FIELD(quarry_viewpoint, 68, reserved, uint8_t[60]);

SIZE(quarry_batch, 48);
FIELD(quarry_batch, 0, mesh, quarry_handle);
FIELD(quarry_batch, 8, material, quarry_handle);
FIELD(quarry_batch, 16, submesh, uint32_t);
FIELD(quarry_batch, 20, first, uint32_t);
FIELD(quarry_batch, 24, count, uint32_t);
FIELD(quarry_batch, 28, skinned, bool);
FIELD(quarry_batch, 29, mirrored, bool);
FIELD(quarry_batch, 30, reserved, uint8_t[18]);

SIZE(quarry_draw_list, 96);
FIELD(quarry_draw_list, 0, batches, const quarry_batch *);
FIELD(quarry_draw_list, 8, draws, const quarry_draw *);
FIELD(quarry_draw_list, 16, count, size_t);
FIELD(quarry_draw_list, 24, worlds, const quarry_affine *);
FIELD(quarry_draw_list, 32, instances, const quarry_handle *);
FIELD(quarry_draw_list, 40, instance_count, size_t);
FIELD(quarry_draw_list, 48, reserved, uint8_t[48]);

SIZE(quarry_buffer_spec, 32);
FIELD(quarry_buffer_spec, 0, size, uint64_t);
FIELD(quarry_buffer_spec, 8, usage, quarry_usage);
FIELD(quarry_buffer_spec, 12, reserved, uint8_t[20]);

SIZE(quarry_texture_spec, 48);
FIELD(quarry_texture_spec, 0, format, quarry_format);
FIELD(quarry_texture_spec, 4, width, uint32_t);
FIELD(quarry_texture_spec, 8, height, uint32_t);
FIELD(quarry_texture_spec, 12, layers, uint32_t);
FIELD(quarry_texture_spec, 16, mips, uint32_t);
FIELD(quarry_texture_spec, 20, srgb, bool);
FIELD(quarry_texture_spec, 21, cube, bool);
FIELD(quarry_texture_spec, 22, reserved, uint8_t[26]);

SIZE(quarry_region, 20);
FIELD(quarry_region, 0, mip, uint32_t);
FIELD(quarry_region, 4, layer, uint32_t);
FIELD(quarry_region, 8, y, uint32_t);
FIELD(quarry_region, 12, width, uint32_t);
FIELD(quarry_region, 16, height, uint32_t);

SIZE(quarry_device, 192);
FIELD(quarry_device, 0, user, void *);
FIELD(quarry_device, 8, supports, bool (*)(void *, const quarry_texture_spec *));
FIELD(quarry_device, 16, begin, quarry_outcome (*)(void *));
FIELD(quarry_device, 24, end, quarry_outcome (*)(void *));
FIELD(quarry_device, 32, create_buffer, quarry_outcome (*)(void *, const quarry_buffer_spec *, quarry_object *));
FIELD(quarry_device, 40, write_buffer, quarry_outcome (*)(void *, quarry_object, uint64_t, quarry_bytes));
FIELD(quarry_device, 48, create_texture, quarry_outcome (*)(void *, const quarry_texture_spec *, quarry_object *));
FIELD(quarry_device, 56, write_texture, quarry_outcome (*)(void *, quarry_object, const quarry_region *, quarry_bytes));
FIELD(quarry_device, 64, reveal, quarry_outcome (*)(void *, quarry_object, uint32_t));
FIELD(quarry_device, 72, destroy, void (*)(void *, quarry_object));
FIELD(quarry_device, 80, reserved, uint8_t[112]);

SIZE(quarry_draw, 96);
FIELD(quarry_draw, 0, vertices, quarry_object);
FIELD(quarry_draw, 8, indices, quarry_object);
FIELD(quarry_draw, 16, deltas, quarry_object);
FIELD(quarry_draw, 24, attributes, const quarry_attribute *);
FIELD(quarry_draw, 32, attribute_count, uint32_t);
FIELD(quarry_draw, 36, stride, uint32_t);
FIELD(quarry_draw, 40, vertex_count, uint32_t);
FIELD(quarry_draw, 44, first_index, uint32_t);
FIELD(quarry_draw, 48, index_count, uint32_t);
FIELD(quarry_draw, 52, index_size, uint32_t);
FIELD(quarry_draw, 56, topology, quarry_topology);
FIELD(quarry_draw, 60, level, uint32_t);
FIELD(quarry_draw, 64, morph_count, uint32_t);
FIELD(quarry_draw, 68, morph_width, uint32_t);
FIELD(quarry_draw, 72, showing, quarry_showing);
FIELD(quarry_draw, 76, reserved, uint8_t[20]);

SIZE(quarry_gpu_texture, 80);
FIELD(quarry_gpu_texture, 0, object, quarry_object);
FIELD(quarry_gpu_texture, 8, spec, quarry_texture_spec);
FIELD(quarry_gpu_texture, 56, mip, uint32_t);
FIELD(quarry_gpu_texture, 60, showing, quarry_showing);
FIELD(quarry_gpu_texture, 64, reserved, uint8_t[16]);

SIZE(quarry_mesh_instance, 32);
FIELD(quarry_mesh_instance, 0, self, quarry_handle);
FIELD(quarry_mesh_instance, 8, node, quarry_handle);
FIELD(quarry_mesh_instance, 16, mesh, quarry_handle);
FIELD(quarry_mesh_instance, 24, skin, quarry_handle);

SIZE(quarry_attribute, 8);
FIELD(quarry_attribute, 0, semantic, quarry_semantic);
FIELD(quarry_attribute, 1, set, uint8_t);
FIELD(quarry_attribute, 2, component, quarry_component);
FIELD(quarry_attribute, 3, width, uint8_t);
FIELD(quarry_attribute, 4, offset, uint32_t);

SIZE(quarry_submesh, 12);
FIELD(quarry_submesh, 0, slot, quarry_span);
FIELD(quarry_submesh, 8, topology, quarry_topology);

SIZE(quarry_index_range, 8);
FIELD(quarry_index_range, 0, first, uint32_t);
FIELD(quarry_index_range, 4, count, uint32_t);

SIZE(quarry_mesh_level, 36);
FIELD(quarry_mesh_level, 0, vertices, quarry_part);
FIELD(quarry_mesh_level, 4, indices, quarry_part);
FIELD(quarry_mesh_level, 8, deltas, quarry_part);
FIELD(quarry_mesh_level, 12, vertex_count, uint32_t);
FIELD(quarry_mesh_level, 16, index_count, uint32_t);
FIELD(quarry_mesh_level, 20, index_size, uint32_t);
FIELD(quarry_mesh_level, 24, error, float);
FIELD(quarry_mesh_level, 28, ranges, quarry_span);

SIZE(quarry_morph, 12);
FIELD(quarry_morph, 0, name, quarry_span);
FIELD(quarry_morph, 8, weight, float);

SIZE(quarry_material_variant, 16);
FIELD(quarry_material_variant, 0, name, quarry_span);
FIELD(quarry_material_variant, 8, submesh, uint32_t);
FIELD(quarry_material_variant, 12, material, quarry_ref);

SIZE(quarry_mesh, 136);
FIELD(quarry_mesh, 0, self, quarry_handle);
FIELD(quarry_mesh, 8, bounds, quarry_box);
FIELD(quarry_mesh, 32, reach, quarry_box);
FIELD(quarry_mesh, 56, sphere, quarry_sphere);
FIELD(quarry_mesh, 72, stride, uint32_t);
FIELD(quarry_mesh, 76, morph_width, uint32_t);
FIELD(quarry_mesh, 80, attributes, quarry_span);
FIELD(quarry_mesh, 88, submeshes, quarry_span);
FIELD(quarry_mesh, 96, levels, quarry_span);
FIELD(quarry_mesh, 104, morphs, quarry_span);
FIELD(quarry_mesh, 112, joint_bounds, quarry_span);
FIELD(quarry_mesh, 120, variants, quarry_span);
FIELD(quarry_mesh, 128, unweighted, quarry_span);

SIZE(quarry_texture, 32);
FIELD(quarry_texture, 0, self, quarry_handle);
FIELD(quarry_texture, 8, width, uint32_t);
FIELD(quarry_texture, 12, height, uint32_t);
FIELD(quarry_texture, 16, layers, uint32_t);
FIELD(quarry_texture, 20, mips, uint32_t);
FIELD(quarry_texture, 24, format, quarry_format);
FIELD(quarry_texture, 28, flags, uint32_t);

SIZE(quarry_sampler, 4);
FIELD(quarry_sampler, 0, wrap_u, quarry_wrap);
FIELD(quarry_sampler, 1, wrap_v, quarry_wrap);
FIELD(quarry_sampler, 2, filter, uint16_t);

SIZE(quarry_texture_binding, 36);
FIELD(quarry_texture_binding, 0, slot, quarry_slot);
FIELD(quarry_texture_binding, 2, uv_set, uint16_t);
FIELD(quarry_texture_binding, 4, texture, quarry_ref);
FIELD(quarry_texture_binding, 8, sampler, quarry_sampler);
FIELD(quarry_texture_binding, 12, strength, float);
FIELD(quarry_texture_binding, 16, offset, float[2]);
FIELD(quarry_texture_binding, 24, rotation, float);
FIELD(quarry_texture_binding, 28, scale, float[2]);

SIZE(quarry_material, 192);
FIELD(quarry_material, 0, self, quarry_handle);
FIELD(quarry_material, 8, base_color, float[4]);
FIELD(quarry_material, 24, metallic, float);
FIELD(quarry_material, 28, roughness, float);
FIELD(quarry_material, 32, emissive, float[3]);
FIELD(quarry_material, 44, emissive_strength, float);
FIELD(quarry_material, 48, alpha, quarry_alpha);
FIELD(quarry_material, 52, alpha_cutoff, float);
FIELD(quarry_material, 56, flags, uint32_t);
FIELD(quarry_material, 60, ior, float);
FIELD(quarry_material, 64, specular, float);
FIELD(quarry_material, 68, specular_color, float[3]);
FIELD(quarry_material, 80, clearcoat, float);
FIELD(quarry_material, 84, clearcoat_roughness, float);
FIELD(quarry_material, 88, sheen_color, float[3]);
FIELD(quarry_material, 100, sheen_roughness, float);
FIELD(quarry_material, 104, transmission, float);
FIELD(quarry_material, 108, diffuse_transmission, float);
FIELD(quarry_material, 112, diffuse_transmission_color, float[3]);
FIELD(quarry_material, 124, thickness, float);
FIELD(quarry_material, 128, attenuation_distance, float);
FIELD(quarry_material, 132, attenuation_color, float[3]);
FIELD(quarry_material, 144, dispersion, float);
FIELD(quarry_material, 148, iridescence, float);
FIELD(quarry_material, 152, iridescence_ior, float);
FIELD(quarry_material, 156, iridescence_thickness, float[2]);
FIELD(quarry_material, 164, anisotropy, float);
FIELD(quarry_material, 168, anisotropy_rotation, float);
FIELD(quarry_material, 172, textures, quarry_span);
FIELD(quarry_material, 180, shaders, quarry_span);

SIZE(quarry_camera, 32);
FIELD(quarry_camera, 0, self, quarry_handle);
FIELD(quarry_camera, 8, projection, quarry_projection);
FIELD(quarry_camera, 12, field_of_view, float);
FIELD(quarry_camera, 16, half_height, float);
FIELD(quarry_camera, 20, aspect, float);
FIELD(quarry_camera, 24, near_plane, float);
FIELD(quarry_camera, 28, far_plane, float);

SIZE(quarry_light, 40);
FIELD(quarry_light, 0, self, quarry_handle);
FIELD(quarry_light, 8, kind, quarry_light_kind);
FIELD(quarry_light, 12, color, float[3]);
FIELD(quarry_light, 24, intensity, float);
FIELD(quarry_light, 28, range, float);
FIELD(quarry_light, 32, inner_cone, float);
FIELD(quarry_light, 36, outer_cone, float);

SIZE(quarry_animation, 16);
FIELD(quarry_animation, 0, self, quarry_handle);
FIELD(quarry_animation, 8, duration, float);

SIZE(quarry_audio, 32);
FIELD(quarry_audio, 0, self, quarry_handle);
FIELD(quarry_audio, 8, frames, uint64_t);
FIELD(quarry_audio, 16, rate, uint32_t);
FIELD(quarry_audio, 20, channels, uint32_t);
FIELD(quarry_audio, 24, encoding, quarry_encoding);
FIELD(quarry_audio, 28, data, quarry_part);

SIZE(quarry_video, 40);
FIELD(quarry_video, 0, self, quarry_handle);
FIELD(quarry_video, 8, width, uint32_t);
FIELD(quarry_video, 12, height, uint32_t);
FIELD(quarry_video, 16, duration, float);
FIELD(quarry_video, 20, data, quarry_part);
FIELD(quarry_video, 24, container, quarry_span);
FIELD(quarry_video, 32, codec, quarry_span);

SIZE(quarry_script, 24);
FIELD(quarry_script, 0, self, quarry_handle);
FIELD(quarry_script, 8, language, quarry_span);
FIELD(quarry_script, 16, source, quarry_part);

SIZE(quarry_shader, 24);
FIELD(quarry_shader, 0, self, quarry_handle);
FIELD(quarry_shader, 8, language, quarry_language);
FIELD(quarry_shader, 12, stage, quarry_stage);
FIELD(quarry_shader, 16, code, quarry_part);

SIZE(quarry_font, 32);
FIELD(quarry_font, 0, self, quarry_handle);
FIELD(quarry_font, 8, family, quarry_span);
FIELD(quarry_font, 16, style, quarry_span);
FIELD(quarry_font, 24, glyphs, uint32_t);
FIELD(quarry_font, 28, data, quarry_part);

SIZE(quarry_collider, 56);
FIELD(quarry_collider, 0, self, quarry_handle);
FIELD(quarry_collider, 8, shape, quarry_shape);
FIELD(quarry_collider, 12, extent, quarry_vec3);
FIELD(quarry_collider, 24, radius, float);
FIELD(quarry_collider, 28, half_height, float);
FIELD(quarry_collider, 32, material, quarry_ref);
FIELD(quarry_collider, 36, vertex_count, uint32_t);
FIELD(quarry_collider, 40, triangle_count, uint32_t);
FIELD(quarry_collider, 44, vertices, quarry_part);
FIELD(quarry_collider, 48, indices, quarry_part);

SIZE(quarry_physics_material, 24);
FIELD(quarry_physics_material, 0, self, quarry_handle);
FIELD(quarry_physics_material, 8, static_friction, float);
FIELD(quarry_physics_material, 12, dynamic_friction, float);
FIELD(quarry_physics_material, 16, restitution, float);
FIELD(quarry_physics_material, 20, density, float);

SIZE(quarry_data, 16);
FIELD(quarry_data, 0, self, quarry_handle);
FIELD(quarry_data, 8, bytes, quarry_part);
