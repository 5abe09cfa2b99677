# `cmake --install`, and the .deb and tarball that `cpack` makes.

include(GNUInstallDirs)
install(TARGETS stepdown)
install(FILES LICENSE TYPE DOC)

# kubectl finds its plugins by this name.
file(CREATE_LINK stepdown "${PROJECT_BINARY_DIR}/kubectl-stepdown" SYMBOLIC)
install(FILES "${PROJECT_BINARY_DIR}/kubectl-stepdown" TYPE BIN)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The stepdown maintainers")
set(CPACK_PACKAGE_FILE_NAME "stepdown-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_PACKAGE_DESCRIPTION
    "Sizes the steps of CI pods from LimitRanges, and adds and removes nodes\nwithout killing a build. Also a kubectl plugin.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_PACKAGE_DEPENDS ca-certificates)  # for the clouds' APIs
include(CPack)
