// SPDX-License-Identifier: GPL-2.0
#include "symbols/elf_source.h"

#include "symbols/elf_image.h"

bool elf_source_get(const struct elf_file *file, size_t index, struct elf_source *source)
{
	const struct elf_image *image;

	for (size_t i = 0; (image = elf_file_image(file, i)); i++) {
		if (image->fd >= 0 && !index--) {
			*source = (struct elf_source){ image->name, image->fd, &image->info };
			return true;
		}
	}
	return false;
}
