//go:build peers

// With the bias, stb_dxt assumes a decoder that rounds to nearest, as the one that measures it does.
#define STB_DXT_USE_ROUNDING_BIAS
#define STB_DXT_STATIC
#define STB_DXT_IMPLEMENTATION
#include <string.h>
#include <stb/stb_dxt.h>

// bcn_stb_bc1 encodes an RGBA image whose sides are multiples of 4.
void bcn_stb_bc1(unsigned char *dst, const unsigned char *rgba, int width, int height) {
	for (int y = 0; y < height; y += 4) {
		for (int x = 0; x < width; x += 4, dst += 8) {
			_Alignas(16) unsigned char block[64];
			for (int row = 0; row < 4; row++) {
				memcpy(block + 16 * row, rgba + 4 * ((size_t)(y + row) * width + x), 16);
			}
			stb_compress_dxt_block(dst, block, 0, STB_DXT_HIGHQUAL);
		}
	}
}
