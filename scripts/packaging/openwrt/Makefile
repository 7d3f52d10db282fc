# SPDX-License-Identifier: GPL-2.0
# Copy this folder to package/armpmu-prof, and the archive of 'make dist' to dl/.

include $(TOPDIR)/rules.mk
include $(INCLUDE_DIR)/kernel.mk

PKG_NAME:=armpmu-prof
PKG_VERSION:=0.1.0
PKG_RELEASE:=1
PKG_LICENSE:=GPL-2.0-only
PKG_LICENSE_FILES:=COPYING

# The archive is the user's own: there is nothing to download, and no hash to know.
ARCHIVE:=$(DL_DIR)/$(PKG_NAME)-$(PKG_VERSION).tar.gz
PKG_FILE_DEPENDS:=$(wildcard $(ARCHIVE))
PKG_UNPACK=$(HOST_TAR) -xzf $(ARCHIVE) -C $(PKG_BUILD_DIR) --strip-components=1

include $(INCLUDE_DIR)/package.mk

define KernelPackage/armpmu-prof
  SUBMENU:=Other modules
  TITLE:=PMU samples, IRQs and context switches for pmuread
  DEPENDS:=@(arm||aarch64)
  FILES:=$(PKG_BUILD_DIR)/armpmu_prof.ko
endef

define Package/pmuread
  SECTION:=devel
  CATEGORY:=Development
  TITLE:=Profiler that names the cause of latency
  DEPENDS:=@(arm||aarch64) +kmod-armpmu-prof +libelf +zlib
endef

define Package/pmuread/conffiles
/etc/config/pmuread
endef

define Build/Compile
	+$(KERNEL_MAKE) $(PKG_JOBS) M=$(PKG_BUILD_DIR) modules
	+$(MAKE) $(PKG_JOBS) -C $(PKG_BUILD_DIR) pmuread PC_FEATURES=no DEMANGLE=no \
		CC="$(TARGET_CC)" CFLAGS="$(TARGET_CFLAGS)" CPPFLAGS="$(TARGET_CPPFLAGS)" \
		LDFLAGS="$(TARGET_LDFLAGS)" PKG_CONFIG=pkg-config
endef

define Package/pmuread/install
	$(INSTALL_DIR) $(1)/usr/bin $(1)/etc/init.d $(1)/etc/config
	$(INSTALL_BIN) $(PKG_BUILD_DIR)/scripts/packaging/service/pmuread-watch.procd $(1)/etc/init.d/pmuread-watch
	$(INSTALL_CONF) $(PKG_BUILD_DIR)/scripts/packaging/service/pmuread-watch.uci $(1)/etc/config/pmuread
	$(INSTALL_BIN) $(PKG_BUILD_DIR)/build/host/pmuread $(1)/usr/bin
endef

$(eval $(call KernelPackage,armpmu-prof))
$(eval $(call BuildPackage,pmuread))
