/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BASE_VERSION_H
#define BASE_VERSION_H

#define PMUREAD_VERSION "0.1.0"

#endif
