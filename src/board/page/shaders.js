// A studio that turns with the camera: a key light that casts a shadow, a fill and a rim. The shadow is what keeps
// the inside of a mouth dark.

import { DISTANCE } from "./orbit.js";

const SHARED = `#version 300 es
precision highp float;
precision highp sampler2DShadow;
const float DISTANCE = ${DISTANCE}.0;
const vec3 KEY = normalize(vec3(-0.35, 0.45, 0.82));
uniform bool forShadow;
`;

export const VERTEX_SHADER = `${SHARED}
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;
layout(location = 3) in vec4 color;
layout(location = 4) in vec4 eyeball;
uniform mat3 axes;
uniform vec3 target;
// The frame's width, the half width that shadows cover, and the picture's shape.
uniform float width, shadowed;
uniform vec2 shape;
out vec3 vNormal, vShadow, vToEye;
out vec2 vUv;
out vec4 vColor, vEyeball;

void main() {
  vec3 staged = (position - target) * axes;
  vNormal = normalize(normal) * axes;
  vUv = uv;
  vColor = color;
  vEyeball = eyeball;
  vec3 across = normalize(cross(vec3(0, 1, 0), KEY));
  mat3 light = mat3(across, cross(KEY, across), -0.25 * KEY);
  vShadow = (staged / shadowed + 0.012 * vNormal) * light * 0.5 + 0.5;
  vToEye = vec3(0, 0, DISTANCE) - staged / width;
  float near = 0.2, far = DISTANCE + 40.0 * max(1.0, shadowed / width);
  float depth = (vToEye.z * (far + near) - 2.0 * far * near) / (far - near);
  gl_Position = forShadow ? vec4(staged / shadowed * light, 1) : vec4(-2.0 * DISTANCE * vToEye.xy * shape, depth, vToEye.z);
}`;

export const FRAGMENT_SHADER = `${SHARED}
uniform sampler2D image;
uniform sampler2DShadow shadows;
uniform bool hasImage, isTinted, isBlended;
uniform float cutoff;
uniform vec3 iris;
in vec3 vNormal, vShadow, vToEye;
in vec2 vUv;
in vec4 vColor, vEyeball;
out vec4 pixel;

float lit() {
  if (any(greaterThan(abs(vShadow - 0.5), vec3(0.5)))) return 1.0;
  float sum = 0.0;
  for (int tap = 0; tap < 16; tap++) {
    float angle = 2.4 * float(tap), radius = 0.005 * sqrt(float(tap) / 15.0);
    sum += texture(shadows, vShadow + vec3(radius * cos(angle), radius * sin(angle), -0.0005 - 0.35 * radius));
  }
  return sum / 16.0;
}

void main() {
  vec4 texel = hasImage ? texture(image, vUv) : vec4(1);
  vec4 albedo = vColor * (isTinted ? vec4(1, 1, 1, texel.a) : texel);
  if (albedo.a < cutoff || (forShadow && isBlended && albedo.a < 0.5)) discard;
  if (forShadow) return;
  if (vEyeball.w > 0.5 && vEyeball.z > 0.0) {
    float radius = length(vEyeball.xy);
    vec3 inside = mix(vec3(0.004), iris * (1.0 - 0.8 * smoothstep(0.29, 0.42, radius)), smoothstep(0.135, 0.165, radius));
    albedo.rgb = mix(inside, albedo.rgb, smoothstep(0.405, 0.435, radius));
  }
  vec3 normal = normalize(gl_FrontFacing ? vNormal : -vNormal);
  float open = lit(), facing = dot(normal, KEY);
  vec3 light = vec3(1.0, 0.96, 0.9) * 0.85 * max((facing + 0.15) / 1.15, 0.0) * open;
  // Skin that faces the key and is yet in its shadow is in a hollow, where little other light gets either.
  float room = mix(1.0, 0.45 + 0.55 * open, smoothstep(-0.3, 0.3, facing));
  light += room * (0.17 + 0.05 * normal.y + vec3(0.2, 0.22, 0.26) * max(dot(normal, normalize(vec3(0.8, -0.1, 0.6))), 0.0));
  light += 0.25 * pow(max(dot(normal, normalize(vec3(0.6, 0.4, -0.5))), 0.0), 2.0);
  float gloss = vEyeball.w > 0.5 ? 300.0 : 28.0;
  float shine = pow(max(dot(normal, normalize(KEY + normalize(vToEye))), 0.0), gloss) * gloss * 0.0018 * open;
  pixel = vec4(pow(albedo.rgb * light + shine, vec3(1.0 / 2.2)), isBlended ? albedo.a : 1.0);
}`;
